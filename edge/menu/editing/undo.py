"""Undoing one entry of the change log. That is a change itself, and can be undone in turn."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

from msgspec import structs

from edge.core.errors import BadInput, NotFound
from edge.core.wording import short_list
from edge.db import Tx, changes
from edge.db.changes import Change, Detail
from edge.menu import locks, wording
from edge.menu.editing import following
from edge.menu.editing.saving import Saved, publish
from edge.menu.model import checks, later_allergens, undoing, undoing_rules
from edge.menu.model.edits import categories, dishes
from edge.menu.model.menu import Menu
from edge.menu.model.rules import MenuRules
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos, rule_changes

T = TypeVar("T")

_UNDID, _QUOTED = "Undid: ", 300


class Undoing(NamedTuple):
    """What an undo would do. With no `details`, all is as it was before the change already."""

    change: Change
    result: Menu | MenuRules
    details: list[Detail]
    warnings: list[str]


def tracked(change: Callable[[Editor], T]) -> Callable[[Editor], tuple[T, range]]:
    """The change then also gives the entries that it logged, so that all can be undone at once."""

    def run(editor: Editor) -> tuple[T, range]:
        last = changes.last_serial(editor.tx)
        return change(editor), range(last + 1, changes.last_serial(editor.tx) + 1)

    return run


def undo(editor: Editor, serial: int) -> Saved:
    change, result, details, warnings = plan(editor, serial)
    if not details:
        return Saved(None, "That is undone already.")
    said = _UNDID + change.what[:_QUOTED]
    what = " ".join(
        [said.replace(_UNDID * 2, "Redid: ").replace("Undid: Redid: ", _UNDID), *warnings]
    )
    if isinstance(result, MenuRules):
        before = menus.current_rules(editor.tx)
        locks.require_rules_allowed(editor.tx, before, result, editor.today)
        menus.put_rules(editor.tx, result)
        editor.log(what, details)
        rule_changes.note(editor.tx, before, result)
        return Saved(changes.last_serial(editor.tx), what)
    current, last_file = editor.menu, menu_files.last_file(editor.tx)
    saved = publish(editor, result, what, details)
    following.pass_rules_on(editor, current, result)
    if last_file and last_file.said.version == change.menu and _is_import(change):
        menu_files.go_back(editor.tx, menus.by_version(editor.tx, last_file.said.version - 1))
    return saved


def logged(tx: Tx, serial: int) -> Change:
    if change := changes.find(tx, serial):
        return change
    raise NotFound("unknown_change", "change {n} is not in the log", field="serial", n=serial)


def plan(editor: Editor, serial: int) -> Undoing:
    """It writes nothing."""
    change = logged(editor.tx, serial)
    if change.menu:
        return _of_menu(editor, change, change.menu)
    if rules := rule_changes.find(editor.tx, serial):
        return _of_rules(editor, change, *_under_todays_ids(editor.tx, serial, *rules))
    raise BadInput("cannot_undo", "this change cannot be undone; make it again the other way")


def _under_todays_ids(tx: Tx, serial: int, *sides: MenuRules) -> list[MenuRules]:
    """A category that was renamed since has taken its rules to its new id."""
    ids = {id: id for side in sides for id in side.categories}
    if ids and (version := changes.next_menu(tx, serial)):
        for earlier, later in pairwise(_history(tx, version)):
            renamed = categories.renamed(earlier, later)
            ids = {then: renamed.get(id, id) for then, id in ids.items()}
    return [
        structs.replace(side, categories={ids[id]: own for id, own in side.categories.items()})
        for side in sides
    ]


def _of_rules(editor: Editor, change: Change, before: MenuRules, after: MenuRules) -> Undoing:
    current = menus.current_rules(editor.tx)
    try:
        result = undoing_rules.undone(before, after, current)
    except undoing_rules.RuleInTheWay as error:
        later = rule_changes.last_about(editor.tx, error.id, change.serial)
        raise _in_the_way(changes.find(editor.tx, later) if later else None) from None
    details = list(wording.rule_differences(editor.menu, current, result))
    return Undoing(change, result, details, [])


def _of_menu(editor: Editor, change: Change, version: int) -> Undoing:
    tx, current = editor.tx, editor.menu
    if any(detail.field == "id" for detail in change.details):
        raise BadInput("undo_new_ids", "this gave dishes new ids; go back to the menu before it")
    if version > 1 and not menus.by_version(tx, version - 1).version:
        raise BadInput("undo_too_old", "the menu before this change is no longer kept")
    try:
        result = undoing.undone(_history(tx, version))
    except undoing.InTheWay as error:
        later = error.last_changed_in(_history(tx, version))
        raise _in_the_way(changes.that_made(tx, later) if later else None) from None
    result = _with_stored_photos(tx, current, _with_later_allergens(tx, version, current, result))
    checks.require_valid(current, result)
    details = wording.differences(current, result, editor.settings.currency)
    return Undoing(change, result, details, list(_warnings(editor, current, result)))


def _history(tx: Tx, version: int) -> Iterator[Menu]:
    yield menus.by_version(tx, version - 1)
    yield from menus.since(tx, version, most=-1)


def _with_later_allergens(tx: Tx, version: int, current: Menu, result: Menu) -> Menu:
    """What returns to the menu has every allergen that it, or its dish, has had since."""
    back = {*result.items, *result.choices} - {*current.items, *current.choices}
    if not back:
        return result
    then, latest = menus.by_version(tx, version - 1), menus.last_listings(tx)
    later = later_allergens.of_items(then, latest, set(current.items))
    later |= later_allergens.of_choices(then, {}, menus.last_choices(tx))
    return later_allergens.adding(result, {id: later[id] for id in back & later.keys()})


def _with_stored_photos(tx: Tx, current: Menu, result: Menu) -> Menu:
    stored = photos.ids(tx)
    lost = (item for item in result.items.values() if item.photo and item.photo not in stored)
    shown = {id: item.photo for id, item in current.items.items()}
    return dishes.change_many(result, (replace(item, photo=shown.get(item.id)) for item in lost))


def _warnings(editor: Editor, current: Menu, result: Menu) -> Iterator[str]:
    if lost := later_allergens.taken_off(current, result):
        yield f"This takes off allergens: {short_list(lost)}."
    if marked := following.sold_out_returners(editor.tx, current, result):
        yield following.still_sold_out(marked).strip()


def _is_import(change: Change) -> bool:
    return change.what.startswith("Imported")


def _in_the_way(later: Change | None) -> BadInput:
    if later is None:
        return BadInput("undo_blocked", "a later change is in the way, so nothing was undone")
    return BadInput(
        "undo_blocked_by",
        "a later change is in the way, so undo that first: “{what}” (change {n}, by {who})",
        what=later.what[:_QUOTED],
        n=later.serial,
        who=later.who,
    )
