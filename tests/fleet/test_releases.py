"""Which release a store ends on."""

from itertools import pairwise

import pytest

from edge import sample
from edge.core.errors import BadInput
from edge.fleet import signing, topics
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Stage
from edge.fleet.topics import Leaf
from tests.fleet.chain import SAMPLE, refused, run, variant
from tests.support import MENU, copy_folder, eventually, set_clock

pytestmark = pytest.mark.usefixtures("trusting")


def rollback(chain, *more):
    return chain.run("rollback", "--key", chain.keys / "signing.key", *more)


def test_a_store_that_missed_5_and_6_and_a_broker_restart_ends_on_6(chain):
    shop, models = chain.shop("a").start(), {number: variant(number) for number in range(1, 7)}
    for number in range(1, 5):
        chain.publish(models[number])
    shop.comes_to_serve(models[4])
    shop.stop()
    chain.publish(models[5])
    five = chain.broker.retained("maitre/v1/all/#")
    chain.publish(models[6])
    chain.broker.start()
    with chain.collecting():
        shop.start().comes_to_serve(models[6])

    chain.broker.put(five)
    chain.hears("a", "release 5 ignored")
    assert shop.appliance.fleet.serving == models[6].id

    assert "release 7" in rollback(chain, "--to", 4)
    shop.comes_to_serve(models[4])

    assert models[6].id in shop.run("model", "rollback")
    shop.start()
    chain.hears("a", "release 7 set aside")
    assert shop.appliance.fleet.serving == models[6].id
    chain.publish(SAMPLE)
    shop.comes_to_serve(SAMPLE)


@pytest.mark.parametrize("time", ["1970-01-01T00:00Z", "2099-01-01T00:00Z"])
def test_the_stores_clock_does_not_matter(chain, monkeypatch, time):
    set_clock(monkeypatch, time)
    shop = chain.shop("a").start()
    chain.publish(SAMPLE)
    shop.comes_to_serve(SAMPLE)
    chain.hears("a", "serving")
    assert "| wrong " in chain.run("status")


def test_a_release_for_some_stores_neither_reaches_nor_hides_anything_from_the_rest(chain):
    a, b = chain.shop("a"), chain.shop("b")
    chain.publish(SAMPLE)
    chain.publish(own := variant(1), stores=["a"])
    a.start().comes_to_serve(own)
    b.start().comes_to_serve(SAMPLE)
    assert not [topic for topic in chain.broker.retained(user="b") if own.id in topic]
    rollback(chain)
    a.comes_to_serve(SAMPLE)
    chain.publish(last := variant(2))
    a.comes_to_serve(last)
    left = [topic for topic in chain.broker.retained() if "/up/" not in topic]
    assert [topic for topic in left if last.id not in topic] == [topics.of("", Leaf.RELEASE)]


def test_going_back_twice_skips_what_was_rolled_back(chain):
    for number in (1, 2, 3):
        chain.publish(variant(number))
    assert variant(2).id in rollback(chain)
    assert variant(1).id in rollback(chain)
    with pytest.raises(BadInput, match="no earlier good release"):
        rollback(chain)


def test_numbers_keep_rising_when_head_office_has_lost_its_folder(chain):
    shop = chain.shop("a").start()
    chain.broker.put(chain.messages(SAMPLE, 41))
    chain.hears("a", "41 serving")
    chain.broker.put({topics.of("", Leaf.RELEASE): b""})
    assert chain.publish(variant(1)).number == 42
    shop.comes_to_serve(variant(1))


def test_a_staged_release_waits_for_its_first_stores(chain):
    a, b = chain.shop("a").start(), chain.shop("b").start()
    eventually(lambda: chain.view("a") and chain.view("b") and chain.view("b").online)
    a.stop()
    chain.publish(SAMPLE, first="a")
    with chain.collecting():
        assert (chain.view("a").wanted.release, chain.view("b").wanted) == (1, None)
        assert topics.of("", Leaf.RELEASE) not in chain.broker.retained()
        a.start()
        b.comes_to_serve(SAMPLE)
    assert a.appliance.fleet.serving == SAMPLE.id


def test_a_share_goes_first_and_the_command_waits_for_it(chain):
    shops = [chain.shop(id).start() for id in "abc"]
    eventually(lambda: all((view := chain.view(id)) and view.online for id in "abc"))
    shops[0].stop()
    (file := chain.folder / "model.bundle").write_bytes(SAMPLE.data)
    chain.run("publish", file, "--key", chain.keys / "signing.key", "--first", "50%", "--soak", 0)
    (release,) = chain.releases()
    assert (release.first, release.stage) == ({"b", "c"}, Stage.OPEN)
    shops[0].start().comes_to_serve(SAMPLE)


def test_a_failure_at_a_first_store_halts_the_release(chain):
    _, b, c = chain.shop("a", menu=MENU).start(), chain.shop("b").start(), chain.shop("c").start()
    chain.publish(SAMPLE)
    chain.hears("a", "refused"), chain.hears("b", "serving"), chain.hears("c", "serving")
    b.stop()
    (file := chain.folder / "model.bundle").write_bytes(variant(1).data)
    with refused("release 2 halted, because it failed at a: it knows only"):
        chain.run("publish", file, "--key", chain.keys / "signing.key", "--first", "a,b")
    b.start()
    eventually(lambda: chain.view("b").online)
    assert [chain.view(id).wanted.release for id in "abc"] == [1, 1, 1]
    assert [shop.rows("SELECT id FROM models") for shop in (b, c)] == [[(SAMPLE.id,)]] * 2
    assert not [topic for topic in chain.broker.retained() if variant(1).id in topic]


def test_an_open_release_that_fails_widely_gives_way_to_the_one_before(chain, monkeypatch):
    shops = [chain.shop(id).start() for id in "abc"]
    chain.publish(SAMPLE)
    for shop in shops:
        shop.comes_to_serve(SAMPLE)
    encoder = SAMPLE.manifest.encoder
    strange = type(encoder)(("pizza",), encoder.context, encoder.length)
    chain.publish(variant(1, encoder=strange))
    with chain.collecting():
        eventually(lambda: chain.releases()[-1].stage is Stage.HALTED)
        chain.shop("d").start().comes_to_serve(SAMPLE)
    assert "halted, because it failed at a and 2 more" in chain.run("status")


def test_a_store_that_missed_two_rotations_follows_both(chain):
    shop, first = chain.shop("a"), chain.key
    chain.publish(SAMPLE)
    keys = [chain.keys, chain.folder / "second", chain.folder / "third"]
    for old, new in pairwise(keys):
        run("fleet", "keygen", "--out", new)
        chain.run("rotate", "--key", old / "signing.key", "--to", new / "signing.key")
    chain.broker.start()
    with chain.collecting():
        shop.start().comes_to_serve(SAMPLE)

    with pytest.raises(BadInput, match="has been retired"):
        chain.publish(variant(1))
    assert "Already joined" in shop.join()  # with the first key, as an old playbook would
    chain.broker.put(chain.messages(variant(1), 2, key=first))
    chain.hears("a", "its key has been retired")
    chain.publish(variant(2), key=signing.read_private(keys[2] / "signing.key"))
    shop.comes_to_serve(variant(2))


def test_a_spare_key_undoes_what_a_stolen_one_did(chain):
    spare, new = chain.folder / "spare", signing.generate(chain.folder / "new")
    signing.generate(spare)
    shop = chain.shop("a", "--trust", spare / "signing.pub").start()
    chain.publish(SAMPLE)
    chain.broker.put(chain.messages(variant(1), 2**53))
    shop.comes_to_serve(variant(1))
    to, retire = chain.folder / "new" / "signing.key", chain.keys / "signing.pub"
    chain.run("rotate", "--key", spare / "signing.key", "--to", to, "--retire", retire)
    assert chain.publish(variant(2), key=new).number == 2
    shop.comes_to_serve(variant(2))


def test_a_rotation_that_would_strand_a_store_is_refused(chain):
    shop = chain.shop("a").start()
    eventually(lambda: chain.view("a"))
    for name in ("spare", "new"):
        signing.generate(chain.folder / name)
    keys = "--key", chain.folder / "spare/signing.key", "--to", chain.folder / "new/signing.key"
    with pytest.raises(BadInput, match="is not trusted at a"):
        chain.run("rotate", *keys, "--retire", chain.keys / "signing.pub")
    chain.publish(SAMPLE)
    shop.comes_to_serve(SAMPLE)


def test_a_restored_head_office_undoes_nothing_that_came_after_its_backup(chain):
    shop, keys = chain.shop("a"), [chain.keys, *(chain.folder / name for name in "234")]
    *_, third, fourth = (signing.generate(folder) for folder in keys[1:])

    def rotate(step):
        chain.run(
            "rotate", "--key", keys[step] / "signing.key", "--to", keys[step + 1] / "signing.key"
        )

    chain.publish(variant(1))
    rotate(0)
    backup = copy_folder(chain.office.folder, chain.folder / "backup")
    rotate(1)
    chain.publish(variant(2), key=third)
    chain.office = chain.cleanup.enter_context(Office(backup))
    chain.publish(variant(3), stores=["b"], key=third)
    assert b'"release":2' in chain.broker.retained()[topics.of("", Leaf.RELEASE)]
    rotate(2)
    assert chain.publish(SAMPLE, key=fourth).number == 4
    shop.start().comes_to_serve(SAMPLE)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--first", "0%"], "^--first: a percentage must be above 0"),
        (["--first", "10%"], "^--first: no store is online"),
        (["--first", "a"], "^--first: a is not a store that head office has heard from"),
        (["--first", "a", "--stores", "b"], "^--first: a is not among --stores"),
        (["--first", "a/b"], "^--first: 'a/b' is not a store id"),
        (["--stores", ","], "^--stores: name at least one store"),
        (["--stores", "head-office"], "^--stores: 'head-office' is not a store id"),
    ],
)
def test_stores_that_are_named_wrongly_get_no_release(chain, options, complaint):
    with refused(complaint):
        chain.run("publish", sample.BUNDLE, "--key", chain.keys / "signing.key", *options)
    assert chain.releases() == []


def test_a_staged_release_halts_when_another_takes_one_of_its_first_stores(chain):
    chain.publish(variant(1), stores="abc", first="ab")
    chain.publish(variant(2), stores="a")
    assert chain.releases()[0].reason == "release 2 took its place"
