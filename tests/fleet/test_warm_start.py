"""What sharing stores have learned reaches a new store, signed."""

import random

import msgspec
import pytest

from edge.app.site import Site
from edge.core.settings import now
from edge.fleet import signing, topics
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.link import Link
from edge.fleet.office import sharing
from edge.fleet.topics import ANY_STORE, Leaf
from edge.fleet.warm_start import Learned, signed_by
from edge.sequencing.sql import WARM_START
from edge.web.app import create_app
from tests.fleet.chain import SAMPLE, refused
from tests.sequencing.planted import Room
from tests.sequencing.test_sharing import MENU as PLANTED
from tests.sequencing.test_sharing import from_the_top, summary_of
from tests.support import MENU, Client, eventually, line, session

SESSIONS = 120


@pytest.fixture(autouse=True)
def sooner(monkeypatch):
    monkeypatch.setattr("edge.fleet.member.sharing.NEW_SESSIONS", SESSIONS)
    monkeypatch.setattr("edge.fleet.member.sharing.LOOK_EVERY_S", 0.05)


def trade(shop):
    """Guests who mostly pick from the top."""
    shop.start().client.put("/v1/experiments/menu", arms={"choice": 1})
    token = shop.pair("Table 1", "tablet")
    shop.appliance.snapshots.refresh()
    tablet = Client(create_app(Site(shop.folder, shop.appliance), device_rate=0), token)
    dice, records = random.Random(0), []
    for number in range(SESSIONS):
        id, shown = tablet.poll(str(number))
        picks = dice.choices(mains := shown["mains"], [0.4**n for n in range(len(mains))], k=4)
        records.append(session(str(number), id, list(map(line, picks))))
    tablet.upload("sessions", *records)


def warm_start_of(shop):
    with shop.db.read() as tx:
        return WARM_START.get(tx)


def test_a_new_store_starts_from_the_stores_that_share_and_only_from_those(chain):
    def sign():
        return chain.run("warm-start", "--key", chain.keys / "signing.key")

    def contributors():
        with Link(chain.broker.as_user(), "looking") as link:
            return set(sharing._retained(link, "looking", topics.of(ANY_STORE, Leaf.LEARNED)))

    with refused("no store that shares its sales has 500 sessions yet"):
        sign()
    trade(shares := chain.shop("a", "--share", menu=MENU))
    trade(private := chain.shop("b", menu=MENU))
    eventually(lambda: contributors() == {"a"})
    (file := chain.folder / "model.bundle").write_bytes(SAMPLE.data)
    publishing = ("publish", file, "--key", chain.keys / "signing.key", "--stores", "b")
    assert ["New stores start" in chain.run(*publishing) for _ in range(2)] == [True, False]
    assert f"learned in {SESSIONS} sessions at 1 store" in sign()

    new = chain.shop("c", menu=MENU).start()
    new.client.put("/v1/experiments/menu", arms={"choice": 1})
    eventually(lambda: new.appliance.choice_learner.plan().ranking[0] != 0)
    assert warm_start_of(new).sessions == SESSIONS
    assert (warm_start_of(shares), warm_start_of(private)) == (None, None)

    shares.run("fleet", "share", "off")
    eventually(lambda: not contributors())
    with refused("no store"):
        sign()


def test_only_a_trusted_keys_warm_start_is_taken(tmp_path):
    key, other = signing.generate(tmp_path / "own"), signing.generate(tmp_path / "other")
    learned = Learned(1, now(), summary_of(Room(PLANTED, from_the_top), 0, 20))

    def taken(signer, purpose=Purpose.WARM_START, spoil=lambda payload: payload):
        payload = spoil(msgspec.json.encode(Envelope.seal(learned, purpose, signer)))
        return signed_by(frozenset([signing.public_half(key)]), payload)

    assert taken(key) == learned
    assert taken(other) is None
    assert taken(key, Purpose.RELEASE) is None
    assert taken(key, spoil=lambda payload: payload.replace(b'"stores":1', b'"stores":2')) is None
