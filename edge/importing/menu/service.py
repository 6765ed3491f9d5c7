"""A menu file changes what it has changed since its earlier state. Ids, history and rules stay."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import BadCell, BadInput, Outdated, TryAgain
from edge.core.wording import Notice, notice
from edge.db import Db, Tx, item_ids, restaurant
from edge.db.changes import Detail
from edge.importing.catalogue import Catalogue
from edge.importing.menu import replacing
from edge.importing.menu.menu_file import MenuFile, read_menu
from edge.importing.menu.origin import Origin, origin_of
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.menu.editing import MenuWording, details_of
from edge.menu.model.fields import with_new_ids
from edge.menu.model.menu import Category, Menu
from edge.menu.model.merge import Answers, Cause, Disagreement, Earlier, Merge
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos

_TRIES = 5


class Choices(NamedTuple):
    overwrite: bool = False  # the menu becomes the file, whatever else has changed it
    answers: Answers = lambda key: None
    previewed: str | None = None  # the digest of the import that the user agreed to


class Clash(NamedTuple):
    """Of its `detail`, `old` is what the menu keeps unless the answer is the file's `new`."""

    key: str
    detail: Detail
    why: Notice


@dataclass(frozen=True)
class MenuImport:
    file: MenuFile
    before: Menu
    after: Menu
    new_ids: dict[str, str]
    origin: Origin
    remembered: tuple[Category, ...] | None  # what the next import is compared with
    details: list[Detail]
    clashes: list[Clash]
    kept: list[Detail]  # each `old` stays, as the file's `new` is no change of its own
    choices: Choices
    dry_run: bool = False

    @property
    def change(self) -> str:
        before, after = self.before.items, self.after.items
        kept = {new: before[old] for old in before if (new := self.new_ids.get(old, old)) in after}
        repriced = sum(after[id].price != item.price for id, item in kept.items())
        added, retired = len(after) - len(kept), len(before) - len(kept)
        return f"{added:,} new, {retired:,} taken off, {repriced:,} at a new price"

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.details, self.clashes)).encode()).hexdigest()[:16]


def catalogue(tx: Tx) -> Catalogue:
    return Catalogue(menus.current(tx), menus.known_items(tx) | menus.last_listings(tx))


def import_menu(
    db: Db,
    path: Path,
    options: Options = NO_OPTIONS,
    choices: Choices = Choices(),  # noqa: B008 - immutable
    *,
    who: str,
    dry_run: bool = False,
) -> MenuImport:
    """The file is read and merged outside the write lock, and again if the menu has changed."""
    for _ in range(_TRIES):
        with db.read() as tx:
            planner = _Planner(tx, path, options)
        if choices.previewed not in (None, planner.plan(Choices(choices.overwrite)).digest):
            raise Outdated(
                "preview_outdated", "The menu has changed since this preview. Check it again."
            )
        report = replace(planner.plan(choices), dry_run=dry_run)
        with db.write(dry_run=dry_run) as tx:
            if menus.current(tx).version != report.before.version:
                continue
            saved = _save(Editor(tx, who, restaurant.corrected_now(tx)), report)
        if saved.new_ids and not dry_run:
            item_ids.try_to_finish(db)
        return saved
    raise TryAgain("menu_being_edited", "the menu is being edited just now; import the file again")


def printable_name(path: Path) -> str:
    return path.name.encode(errors="replace").decode()


class _Planner:
    def __init__(self, tx: Tx, path: Path, options: Options) -> None:
        self._currency = restaurant.settings(tx).currency
        self._known, self._listings = catalogue(tx), menus.last_listings(tx)
        self._file = read_menu(path, self._currency, self._known, options, photos.ids(tx))
        self._origin = origin_of(tx, self._file)
        off_the_menu = self._listings.keys() - self._known.menu.items.keys()
        returning = off_the_menu & self._file.menu.items.keys()
        self._lapsed = menu_files.last_said_of(tx, returning)

    def plan(self, choices: Choices) -> MenuImport:
        file, before, stale = self._file, self._known.menu, self._stale_ids()
        new_ids = {old: new for old, new in file.new_ids.items() if new not in stale}
        merge = self._merge(new_ids, stale, choices.answers)
        after, clashes, kept = Menu(before.version, merge.categories), merge.clashes, merge.kept
        if choices.overwrite:
            after, new_ids = replace(file.menu, version=before.version), file.new_ids
            clashes, kept = [], []
        _refuse_meals_in_meals(file.table.path, after)
        own_ids = {new: old for old, new in stale.items() if old in file.menu.items}
        remembered = merge.to_remember(choices.overwrite)
        remembered = remembered and with_new_ids(Menu(0, remembered), own_ids).categories
        wording = MenuWording(self._currency, merge.earlier.menu, merge.file, merge.current, after)
        return MenuImport(
            *(file, before, after, new_ids, self._origin, remembered),
            details=details_of(self._currency, before, after, new_ids),
            clashes=[Clash(c.key, _detail(c, wording), _why(c, wording)) for c in clashes],
            kept=[_detail(found, wording) for found in kept],
            choices=choices,
        )

    def _stale_ids(self) -> dict[str, str]:
        """Ids in the file's earlier state whose dishes have had new ones since."""
        found: dict[str, str] = {}
        earlier = self._origin.earlier.menu.items
        for id in earlier.keys() - self._known.items.keys():
            with suppress(BadCell):  # two dishes have its name
                new = self._known.id_for(earlier[id].name, "")
                is_taken = new in earlier or {id, new} <= self._file.menu.items.keys()
                found |= {id: new} if new in self._known.items and not is_taken else {}
        return found

    def _merge(
        self, new_ids: Mapping[str, str], stale: Mapping[str, str], answers: Answers
    ) -> Merge:
        earlier, file = self._origin.earlier, self._file
        moves = {**new_ids, **{old: new_ids.get(new, new) for old, new in stale.items()}}
        states = earlier.menu, earlier.same_columns, earlier.older
        menu, usual, older = (with_new_ids(state, moves) for state in states)
        return Merge(
            Earlier(menu, earlier.is_guess, usual, self._lapsed, older),
            with_new_ids(self._known.menu, new_ids),
            {new_ids.get(id, id): item for id, item in self._listings.items()},
            with_new_ids(file.menu, stale),
            {stale.get(id, id): fields for id, fields in file.stated.items()},
            answers,
        )


def _detail(found: Disagreement, wording: MenuWording) -> Detail:
    return wording.detail(found.item, found.field, found.kept, found.in_file)


def _why(clash: Disagreement, wording: MenuWording) -> Notice:
    if clash.cause is Cause.OLDER:
        reason = "The file is like an older menu, so it may only be out of date."
    elif clash.cause:
        other = "Another size" if clash.cause is Cause.SIZE else "The dish that it replaces"
        reason = f"{other} has {wording.value(clash.field, clash.kept - clash.in_file)} added."
    elif clash.earlier is None:
        reason = "The menu has a value that did not come from this file."
    elif clash.earlier is True:
        reason = "It was taken off the menu, and the file has changed it."
    else:
        earlier = wording.value(clash.field, clash.earlier)
        if clash.field in ("price", "cost"):  # the console writes money in its own way
            return notice("clash_price", "Both have changed from {price}.", price=earlier)
        reason = f"Both have changed from {earlier}."
    return notice("clash_reason", "{reason}", reason=reason)


def _refuse_meals_in_meals(path: Path, menu: Menu) -> None:
    for meal in menu.items.values():
        for part in (menu.items.get(id) for choice in meal.parts for id in choice):
            if part and part.parts:
                raise BadInput(
                    "meal_is_part",
                    "{path}: {part!r} cannot be a meal, as it is a part of {meal!r}",
                    path=path,
                    part=part.name,
                    meal=meal.name,
                )


def _save(editor: Editor, report: MenuImport) -> MenuImport:
    tx, table = editor.tx, report.file.table
    if not report.origin.source.startswith(menu_files.FILE):
        menu_files.note_unedited(tx)
    if report.after.categories != report.before.categories:
        used = {item.photo for item in report.after.items.values()}
        for id in report.file.photos.keys() & used:
            photos.put(tx, id, report.file.photos[id])
        what = f"Imported the menu {printable_name(table.path)}: {report.change}."
        gone = replacing.replace_menu(editor, report.after.categories, report.new_ids, what)
        for name in gone:
            table.notice("category_gone", "{name} is gone, and its rules with it.", name=name)
    if report.remembered is not None and not report.origin.is_untouched:
        menu_files.note(tx, report.origin.source, report.remembered)
    return replace(report, after=menus.current(tx))
