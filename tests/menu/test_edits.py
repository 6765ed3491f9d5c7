"""Random edits keep a menu sound, read back as they were saved, and can be undone."""

import contextlib
import dataclasses
import random
from datetime import date

import pytest

from benchmarks import menu_edits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.settings import now
from edge.menu import editing
from edge.menu.editing import undo
from edge.menu.model import checks
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet
from edge.menu.model.edits import categories, dishes, groups
from edge.menu.model.menu import (
    NO_MENU,
    Category,
    CategoryRole,
    Choice,
    Item,
    OptionGroup,
    Translation,
)
from edge.menu.service import Editor
from edge.menu.sql import menus, stored
from edge.sales.sql import outbox

NAMES = ["Soup", "Pie", "Tea", "Naan", "Dal", "Rice", "Cake", "Bun", "寿司", "A/B"]
HOMES = ["Mains", "Sides", "Bar", "Specials"]


def edited(rng, menu, known):
    def some(things, least=0):
        return rng.sample(list(things), rng.randint(min(least, len(things)), min(len(things), 3)))

    def allergens():
        return rng.choice([None, tuple(some(list(Allergen)[:3]))])

    def new_group(id=""):
        choices = tuple(Choice("", n, rng.randrange(3), allergens()) for n in some(NAMES[:4], 1))
        return OptionGroup(id, rng.choice(["Spice", "Extras"]), rng.randrange(2), 2, choices)

    def pick(things):
        return rng.choice([*things] or ["none"])

    name, new_home, place = rng.choice(NAMES), rng.choice(HOMES), rng.randint(1, 4)
    id, group, home = map(pick, (menu.items, menu.groups, [c.id for c in menu.categories]))
    french = (Translation("fr", name),)
    fields = {
        "price": rng.randrange(900),
        "cost": rng.choice([None, 7]),
        "allergens": allergens(),
        "kcal": rng.choice([None, 0, 90]),
        "diets": tuple(some(Diet)),
        "last_day": rng.choice([None, date(2030, 1, place)]),
        "translations": french,
        "parts": (tuple(some(menu.items, 1)),),
    }
    edits = [
        *[lambda: dishes.add(menu, Item(dishes.id_for(menu, known, name), name, 5), new_home)] * 4,
        *[lambda: dishes.change(menu, id, **dict(some(fields.items(), 1)))] * 4,
        lambda: dishes.rename(menu, id, name),
        lambda: dishes.add_size(menu, known, id, rng.choice(["Small", "Large"]), 3)[0],
        lambda: dishes.rename_size(menu, id, rng.choice([None, "Half"])),
        lambda: dishes.copy(menu, known, id)[0],
        lambda: dishes.list_in(menu, id, some(HOMES, 1)),
        lambda: dishes.place(menu, id, home, place),
        lambda: dishes.remove(menu, some(menu.items)),
        lambda: dishes.remove_category(menu, home),
        lambda: dishes.copy_category(menu, known, home),
        lambda: categories.add(menu, new_home),
        lambda: categories.change(menu, home, name=new_home),
        lambda: categories.change(menu, home, role=pick(CategoryRole), translations=french),
        lambda: categories.place(menu, home, place),
        lambda: groups.create(menu, new_group(), some(menu.items, 1))[0],
        lambda: groups.change(menu, new_group(group)),
        lambda: groups.give_only_to(menu, group, some(menu.items)),
        lambda: groups.copy(menu, group, [id])[0],
        lambda: groups.set_options(menu, id, [*some(menu.groups.values()), new_group()]),
    ]
    return rng.choice(edits)()


def require_sound(menu):
    checks.require_valid(NO_MENU, menu)
    checks.require_distinct_names(NO_MENU, menu)
    assert [c.id for c in menu.categories] == list({slug(c.name): 0 for c in menu.categories})
    assert len(set(menu.listings)) == len(menu.listings)
    assert all(item == menu.items[item.id] for c in menu.categories for item in c.items)


def allergens_in(menu):
    return {(id, a) for id, it in (menu.items | menu.choices).items() for a in it.allergens or ()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_edits_read_back_and_can_be_undone(office, seed):
    rng, published, made, undone = random.Random(seed), {0: ()}, [], 0
    with office.db.write() as tx:
        editor = Editor(tx, "owner", now())

        def note(saved):
            published[editor.menu.version] = editor.menu.categories
            require_sound(editor.menu)
            made.extend([(saved.change, editor.menu.version)] if saved.change else [])
            return saved.change

        for _ in range(200):
            before = editor.menu
            try:
                after = edited(rng, before, editing.known(editor))
                saved = editing.save(editor, after)
            except BadInput:
                assert editor.menu == before
                continue
            assert editor.menu.categories == after.categories
            if (change := note(saved)) and rng.random() < 0.3:
                change = note(undo.undo(editor, change))
                assert editor.menu.categories == before.categories
                note(undo.undo(editor, change))
                assert editor.menu.categories == after.categories
            if made and rng.random() < 0.4:
                (change, version), had = rng.choice(made[-12:]), allergens_in(editor.menu)
                with contextlib.suppress(BadInput):
                    undone += bool(note(undo.undo(editor, change)))
                old, new = (allergens_in(menus.by_version(tx, v)) for v in (version - 1, version))
                listed = editor.menu.items | editor.menu.choices
                assert {
                    lost for lost in had - allergens_in(editor.menu) if lost[0] in listed
                } <= new - old
        menus._cache_for.cache_clear()
        menus._in_memory.clear()
        for version in rng.sample(list(published), len(published)):
            assert menus.by_version(tx, version).categories == published[version]
    assert undone > 10
    assert office.rows("SELECT count(edits) > count(*) / 2 FROM menus") == [(1,)]


def test_every_field_of_a_menu_is_stored():
    for shape, record in [
        (Category, stored.StoredCategory),
        (Item, stored.StoredItem),
        (OptionGroup, stored.StoredGroup),
        (Choice, stored.StoredChoice),
    ]:
        assert {field.name for field in dataclasses.fields(shape)} == {*record.__struct_fields__}


@pytest.mark.slow
def test_no_kind_of_edit_stores_more_than_its_share_of_a_megabyte(office):
    """The benchmark makes all 248 edits of each kind. This makes an eighth of them."""
    with office.db.write() as tx:
        menus.publish(tx, menu_edits.invented(248).categories)
        editor = Editor(tx, "owner", now())
        for turn, kind in enumerate(menu_edits.KINDS):
            start = menu_edits.size_of(tx)
            for n in range(31 * turn, 31 * (turn + 1)):
                menu_edits.edit(kind, n, editor)
            assert menu_edits.size_of(tx) - start < 1e6 / 8, kind


def test_head_office_hears_only_of_the_items_that_an_edit_changes(stocked):
    with stocked.db.write() as tx:
        outbox.open_with_history(tx, "store")
        tx.execute("DELETE FROM outbox")
        editor = Editor(tx, "owner", now())
        editing.save(editor, dishes.list_in(editor.menu, "soup", ["Extras"]))
        editing.save(editor, dishes.remove(editor.menu, ["wrap"]))
    assert stocked.rows("SELECT key FROM outbox ORDER BY key") == [("soup",), ("wrap",)]
