"""A store takes no release that is shown to be worse there, unless head office insists."""

import msgspec
import pytest

from edge.fleet import topics
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.topics import Leaf
from tests.fleet.chain import SAMPLE, refused, variant
from tests.support import eventually

pytestmark = pytest.mark.usefixtures("trusting")
RELEASE = topics.of("", Leaf.RELEASE)


def sell_odd_pairs(shop):
    """Pairs that the sample's model has never seen together, and that counts learn at once."""
    items = [item.name for item in shop.menu().items.values() if not item.parts]
    pairs = list(zip(items[:5], items[-5:], strict=True))
    rows = (f'{n},2026-03-01,"{item}"\n' for n in range(400) for item in pairs[n % 5])
    shop.import_orders("Order,Date,Item\n" + "".join(rows))
    return shop


def publish(chain, bundle, *more):
    (file := chain.folder / "model.bundle").write_bytes(bundle.data)
    return chain.run("publish", file, "--key", chain.keys / "signing.key", *more)


def publish_without_a_word_on_the_gate(chain, bundle, number):
    messages = chain.messages(bundle, number)
    manifest = msgspec.json.decode(messages[RELEASE])["signed"]
    manifest.pop("even_if_worse", None)
    signed = msgspec.json.encode(Envelope.seal(manifest, Purpose.RELEASE, chain.key))
    chain.broker.put(messages | {RELEASE: signed})


def verdict_on(chain, number):
    def said():
        report = (view := chain.view("a")) and view.health and view.health.on(number)
        return report and report.state in ("serving", "refused") and str(report)

    return eventually(said, 60)


def test_a_release_that_model_install_refuses_is_refused_until_head_office_insists(chain):
    shop = sell_odd_pairs(chain.shop("a")).start()
    (file := chain.folder / "sample.bundle").write_bytes(SAMPLE.data)
    with refused(r"it is worse\. (.*) To ") as by_hand:
        shop.run("model", "install", file)
    publish(chain, SAMPLE)
    assert "refused: it is worse on this store's orders" in verdict_on(chain, 1)
    assert shop.appliance.fleet.serving is None
    assert by_hand[0][1] in chain.run("status")
    assert "--even-if-worse" in chain.run("status")

    signed = chain.broker.retained(RELEASE)[RELEASE]
    chain.broker.put({RELEASE: signed.replace(b'worse":false', b'worse":true')})
    chain.hears("a", "it was altered")

    publish(chain, SAMPLE, "--even-if-worse")
    shop.comes_to_serve(SAMPLE)
    eventually(lambda: "--even-if-worse" not in chain.run("status"))


def test_a_staged_release_halts_where_it_is_worse_and_going_back_is_not_gated(chain):
    publish(chain, SAMPLE, "--even-if-worse")
    shop = sell_odd_pairs(chain.shop("a")).start()
    assert "serving" in verdict_on(chain, 1)
    with refused("halted, because it failed at a: it is worse.*--even-if-worse"):
        publish(chain, variant(1), "--first", "a", "--soak", 0)
    assert "--even-if-worse" in chain.run("status")
    publish(chain, variant(2), "--even-if-worse")
    shop.comes_to_serve(variant(2))
    chain.run("rollback", "--key", chain.keys / "signing.key")
    shop.comes_to_serve(SAMPLE)


def test_an_older_head_office_is_gated_too_but_can_go_back(chain):
    shop = chain.shop("a").start()
    for number, bundle in enumerate((SAMPLE, variant(1)), 1):
        publish_without_a_word_on_the_gate(chain, bundle, number)
        shop.comes_to_serve(bundle)
    sell_odd_pairs(shop)
    publish_without_a_word_on_the_gate(chain, variant(2), 3)
    assert "refused: it is worse" in verdict_on(chain, 3)
    publish_without_a_word_on_the_gate(chain, SAMPLE, 4)
    shop.comes_to_serve(SAMPLE)


def test_a_release_that_is_no_worse_passes_the_gate(chain):
    shop = chain.shop("a")
    pair = "Flat White", "Cinnamon Bun"  # the sample's guests add either one to the other
    rows = (f"{n},2026-03-01,{item}\n" for n in range(250) for item in pair)
    shop.import_orders("Order,Date,Item\n" + "".join(rows))
    publish(chain, SAMPLE)
    shop.start()
    assert "serving" in verdict_on(chain, 1)


def test_head_office_keeps_a_bounded_number_of_releases(chain, monkeypatch):
    monkeypatch.setattr("edge.fleet.office.releases.KEPT", 3)
    chain.publish(own := variant(0), stores=["a"])
    for number in range(1, 7):
        chain.publish(variant(number), stores=["b"])
    assert [one.number for one in chain.releases()] == [1, 5, 6, 7]
    assert len(list(chain.office.folder.glob("releases/*"))) == 4
    chain.shop("a").start().comes_to_serve(own)
