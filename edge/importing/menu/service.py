"""A menu file changes what it has changed since its earlier state. Ids, history and rules stay."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import BadCell, BadInput, Outdated, TryAgain
from edge.core.wording import short_list
from edge.db import Db, Tx, item_ids, restaurant
from edge.db.changes import Detail
from edge.importing.catalogue import Catalogue
from edge.importing.menu import replacing
from edge.importing.menu.clashes import Clash, MergeWording
from edge.importing.menu.menu_file import MenuFile, read_menu
from edge.importing.menu.missing import Missing, is_only_a_part
from edge.importing.menu.origin import Origin, last_said, of_an_addition, origin_of
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.lanes.managing import items_by_till_name, take_plus
from edge.menu.editing import details_of
from edge.menu.model import checks
from edge.menu.model.fields import overlaid, with_new_ids
from edge.menu.model.menu import Category, Menu
from edge.menu.model.menu_merge import Merge
from edge.menu.model.merge import Answers, Earlier, Terms
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos

_TRIES = 5


class Choices(NamedTuple):
    overwrite: bool = False  # the menu becomes the file, whatever else has changed it
    answers: Answers = lambda key: None
    previewed: str | None = None  # the digest of the import that the user agreed to
    missing: Missing | None = None  # by default they go, unless the file is short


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
    taken_off: list[str] = field(default_factory=list)  # by name
    spared: list[str] = field(default_factory=list)  # they stay, though the file has dropped them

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
    items = menus.known_items(tx) | menus.last_listings(tx)
    return Catalogue(menus.current(tx), items, items_by_till_name(tx))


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
        unanswered = Choices(choices.overwrite, missing=choices.missing)
        if choices.previewed is not None and choices.previewed != planner.plan(unanswered).digest:
            raise Outdated(
                "preview_outdated", "The menu has changed since this preview. Check it again."
            )
        report = replace(planner.plan(choices), dry_run=dry_run)
        _require_valid(report)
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
        self._file = read_menu(
            path, self._currency, self._known, options, photos.ids(tx), partial(last_said, tx)
        )
        self._origin = origin_of(tx, self._file)
        self._as_addition = of_an_addition(tx, self._origin)
        off_the_menu = self._listings.keys() - self._known.menu.items.keys()
        returning = off_the_menu & self._file.menu.items.keys()
        self._lapsed = menu_files.last_said_of(tx, returning)
        self._last_choices = menus.last_choices(tx)

    def plan(self, choices: Choices) -> MenuImport:
        whole = self._plan(choices, self._origin, takes_off=True)
        staying = {*whole.after.items, *whole.new_ids}
        missing = [item.name for id, item in whole.before.items.items() if id not in staying]
        is_part = is_only_a_part(self._file.menu, missing)
        only_adds = choices.missing is Missing.KEEP if choices.missing else is_part
        if self._file.table.has_left_out:  # what is missing may be only a bad row
            if choices.overwrite:
                raise BadInput(
                    "overwrite_with_bad_rows",
                    "{path}: a file cannot replace the whole menu while rows are left out; "
                    "correct them, or import it without overwriting",
                    path=self._file.table.path,
                )
            return replace(self._plan(choices, self._as_addition, takes_off=False), spared=missing)
        if missing and only_adds and not choices.overwrite:
            return replace(self._plan(choices, self._as_addition, takes_off=False), spared=missing)
        return replace(whole, taken_off=missing)

    def _plan(self, choices: Choices, origin: Origin, takes_off: bool) -> MenuImport:
        file, before, stale = self._file, self._known.menu, self._stale_ids()
        new_ids = {old: new for old, new in file.new_ids.items() if new not in stale}
        merge = self._merge(new_ids, stale, Terms(origin.earlier, choices.answers, takes_off))
        after, wording = Menu(before.version, merge.categories), MergeWording(self._currency, merge)
        clashes, kept = list(wording.clashes()), list(wording.kept())
        if choices.overwrite:
            after, new_ids = replace(file.menu, version=before.version), file.new_ids
            clashes, kept = [], []
        own_ids = {new: old for old, new in stale.items() if old in file.menu.items}
        if (remembered := merge.to_remember(choices.overwrite)) is not None:
            said = with_new_ids(Menu(0, remembered), own_ids)
            remembered = overlaid(origin.said_too, said).categories
        details = details_of(self._currency, before, after, new_ids)
        return MenuImport(
            file, before, after, new_ids, origin, remembered, details, clashes, kept, choices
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

    def _merge(self, new_ids: Mapping[str, str], stale: Mapping[str, str], terms: Terms) -> Merge:
        earlier, said = terms.earlier, self._file.said
        moves = {**new_ids, **{old: new_ids.get(new, new) for old, new in stale.items()}}
        states = earlier.menu, earlier.same_columns, earlier.older
        menu, usual, older = (with_new_ids(state, moves) for state in states)
        stated = {stale.get(id, id): fields for id, fields in said.of_items.items()}
        return Merge(
            terms._replace(earlier=Earlier(menu, earlier.is_guess, usual, self._lapsed, older)),
            with_new_ids(self._known.menu, new_ids),
            {new_ids.get(id, id): item for id, item in self._listings.items()},
            self._last_choices,
            said._replace(menu=with_new_ids(said.menu, stale), of_items=stated),
        )


def _require_valid(report: MenuImport) -> None:
    _refuse_meals_in_meals(path := report.file.table.path, report.after)
    going = report.before.items.keys() - report.after.items.keys() - report.new_ids.keys()
    for meal in report.file.menu.items.values():
        for id in going.intersection(chain(*meal.parts)):
            raise BadInput(
                "part_dropped",
                "{path}: {meal!r} has {part!r}, which this file takes off; list it too",
                path=path,
                meal=meal.name,
                part=report.before.items[id].name,
            )
    try:
        checks.require_valid(report.before, report.after)
    except BadInput as error:
        raise BadInput("bad_menu_file", "{path}: {why}", path=path, why=error.notice) from None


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
    if plus := {id: plu for id, plu in report.file.plus.items() if id in report.after.items}:
        take_plus(editor, plus)
    today, listed = editor.settings.business_day(editor.now), report.file.menu.items
    specials = (item for id, item in report.after.items.items() if id in listed)
    if over := [item.name for item in specials if item.last_day and item.last_day < today]:
        table.notice(
            "specials_over", "Past their last day, so not on sale: {names}.", names=short_list(over)
        )
    if report.remembered is not None and not report.origin.is_untouched:
        menu_files.note(tx, report.origin.source, report.remembered)
    return replace(report, after=menus.current(tx))
