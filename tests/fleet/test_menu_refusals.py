"""Bad menu releases and kills: the store has the old menu or the new one, whole."""

import zlib

import msgspec
from msgspec.structs import replace

from edge import sample
from edge.core import limits
from edge.core.money import Currency
from edge.fleet import manifests, signing, topics
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.menu_parts import (
    Edition,
    Entry,
    Experiments,
    Part,
    Schedule,
    dishes_and_prices,
    pack,
)
from edge.fleet.topics import Leaf
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.model.rules import CategoryEdit, MenuRules
from edge.menu.sql import menus
from tests.fleet.killing import MEMBER, doomed
from tests.fleet.test_refusals import unsigned, with_last_chunk
from tests.support import MENU, eventually

TO_ALL = topics.of("", Leaf.MENU)
JPEG = b"a photo"


def parts(price, photo=None, **changes):
    """From the lowest up. The last but one is the edition."""
    listing = pack({"p": Part.of(JPEG)})
    burger = Category("mains", "Mains", (Item("burger", "Burger", price, photo=photo),))
    dishes, prices = dishes_and_prices(Menu(0, (burger,)))
    edition = Edition(
        Currency.named("GBP"),
        Part.of(dishes),
        prices,
        MenuRules(),
        Experiments(),
        frozenset(),
        Part.of(listing),
        {},
        {},
    )
    return [JPEG, listing, dishes, *scheduled(pack(replace(edition, **changes)))]


def scheduled(edition):
    return [edition, pack(Schedule((Entry(None, Part.of(edition)),)))]


def test_each_bad_menu_is_refused_with_its_reason(chain):
    def messages(parts, release, key=chain.key, purpose=Purpose.MENU, **changes):
        manifest = replace(ReleaseManifest.of(parts[-1], 1, release), **changes)
        found = {topics.chunk("", manifests.digest(data), 0): data for data in parts[:-1]}
        found[topics.chunk("", manifest.sha256, 0)] = parts[-1]
        return found | {TO_ALL: msgspec.json.encode(Envelope.seal(manifest, purpose, key))}

    def with_manifest(change):
        return sound | {TO_ALL: change(sound[TO_ALL])}

    shop, stranger = (
        chain.shop("a", menu=MENU.encode()).start(),
        signing.generate(chain.folder / "x"),
    )
    chain.broker.put(messages(parts(100), 5))
    shop.comes_to_charge("burger", 100)
    sound, photo = messages(new := parts(200), 6), topics.chunk("", manifests.digest(JPEG), 0)
    cases = {
        "6 refused: it is unsigned": with_manifest(unsigned),
        "does not trust": messages(new, 6, key=stranger),
        "it was altered": with_manifest(lambda text: text.replace(b'"release":6', b'"release":7')),
        "(unreadable) refused": with_manifest(lambda payload: payload[:200]),
        "6 refused: its signature does not match": messages(new, 6, purpose=Purpose.RELEASE),
        "6 stalled: refused, because chunk 0 does not match": with_last_chunk(
            sound, lambda c: c[:-1] + b"!"
        ),
        "is cut short": with_last_chunk(messages(parts(7), 7), lambda chunk: chunk[:-1]),
        "is oversized": with_last_chunk(messages(parts(8), 8), lambda chunk: chunk + b"!"),
        "9 stalled: chunk 0 has not arrived": with_last_chunk(
            messages(parts(9), 9), lambda chunk: b""
        ),
        "10 refused: it is not a whole Maitre menu": messages([new[-1][:-9]], 10),
        "do not add up to its signed hash": messages(parts(11), 11, sha256="0" * 64),
        "its menu is over the limit of 64 MiB": messages(new, 12, size=limits.BUNDLE_BYTES + 1),
        "4 ignored: it is a replay": messages(new, 4),
        "addressed to b": messages(new, 13, audience="b"),
        "manifest format 2 needs a newer": messages(new, 14, format=2),
        "menu format 2 needs a newer": messages(new, 15, bundle_format=2),
        "16 refused: price: -1 is not from 0": messages(parts(-1), 16),
        "17 refused: it does not have one price": messages(parts(17, prices=[]), 17),
        "18 refused: it is not a whole Maitre menu, or is too large": messages(
            scheduled(zlib.compress(b" " * 2**26)), 18
        ),
        "19 stalled: refused, because chunk 0 does not match": messages(parts(19, "p"), 19)
        | {photo: b"a phony"},
        "20 refused: one of its photos is missing": messages(parts(20, "q")[1:], 20),
    }
    for reason, bad in cases.items():
        chain.broker.put(bad)
        chain.hears("a", reason)
        assert [(i.id, i.price) for i in shop.menu().items.values()] == [("burger", 100)], reason
    assert "a: release 20 refused: one of its photos" in chain.run("status")
    chain.broker.put(sound)
    shop.comes_to_charge("burger", 200)
    eventually(lambda: not (shop.folder / "incoming-menu").exists())


STEPS = [
    (f"{MEMBER}.download.Download.ask", "before", 1),
    (f"{MEMBER}.download.Download.assembled", "after", 2),
    ("edge.menu.sql.photos.put", "after", 3),
    (f"{MEMBER}.menu_updater.MenuUpdater._commit", "before", 1),
    (f"{MEMBER}.updater.Updater._raise_floor", "after", 1),
    ("edge.menu.sql.menus.publish", "after", 1),
    (f"{MEMBER}.chain_menu.followed_rules", "before", 1),
    (f"{MEMBER}.chain_menu.accept", "after", 1),
    (f"{MEMBER}.menu_updater.MenuUpdater._commit", "after", 1),
]


def test_a_kill_at_each_step_leaves_the_old_menu_or_the_new(chain):
    def state(tx):
        return menus.current(tx).categories, menus.current_rules(tx)

    shop = chain.shop("a", menu=MENU.encode())
    chain.send_menu(sample.MENU)
    chain.edit(
        lambda editor: editor.edit_category("breakfast", CategoryEdit(hours=("06:00-11:00",)))
    )
    chain.send_menu()
    with shop.db.read() as tx:
        old, new = state(tx), chain.edit(lambda editor: state(editor.tx))
    with doomed(shop.folder) as kill_at:
        for step in STEPS:
            kill_at(step)
            with shop.db.read() as tx:
                assert state(tx) == (new if step is STEPS[-1] else old), step
    assert {item.photo for item in shop.menu().items.values()} - {None} == {
        id for (id,) in shop.rows("SELECT id FROM photos")
    }
    shop.start()
    chain.hears("a", "release 2 serving")
