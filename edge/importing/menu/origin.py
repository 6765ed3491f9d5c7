"""A menu file's earlier state: the download that it came from, or else the last import."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import BadInput
from edge.db import Tx, restaurant
from edge.importing.catalogue import Catalogue
from edge.importing.menu import download, marks
from edge.importing.menu.menu_file import MenuFile, read_menu
from edge.importing.tabular import writing
from edge.importing.tabular.header import heading_key
from edge.importing.tabular.options import NO_OPTIONS
from edge.importing.tabular.table import Table
from edge.menu.model.fields import fields_of, overlaid, with_only
from edge.menu.model.menu import NO_MENU, Item, Menu
from edge.menu.model.merge import Earlier
from edge.menu.sql import menu_files, menus

_UNMARKED = "unmarked download"
_ADDED = "additions"  # what files that took nothing off have said
_FIRST_HEADINGS = set(map(heading_key, download.FIRST_HEADINGS))
_DOWNLOAD_HEADINGS = _FIRST_HEADINGS.union(map(heading_key, download.MORE_HEADINGS))


class Origin(NamedTuple):
    source: str  # under which the file is remembered
    earlier: Earlier
    compared_with: str = ""  # for the summary
    is_untouched: bool = False  # then the menu's own history tells all about it
    said_too: Menu = NO_MENU  # remembered with the file, where the file leaves it out


def last_said(tx: Tx, mark: str | None) -> Menu:
    """The menu in the names that a file with this mark knows."""
    if mark:
        last = menu_files.last_from(tx, mark)
        return last.said if last else menus.by_digest(tx, marks.digest_in(mark))
    found = filter(None, (menu_files.last_file(tx), menu_files.last_from(tx, _ADDED)))
    return reduce(overlaid, sorted((f.said for f in found), key=lambda m: m.version), NO_MENU)


def of_an_addition(tx: Tx, origin: Origin) -> Origin:
    """A file that only adds does not take the last whole file's place, and brings dishes back."""
    if not origin.source.startswith(menu_files.FILE):
        return origin._replace(said_too=origin.earlier.menu)
    listed, last = menus.current(tx).items, menu_files.last_from(tx, _ADDED)
    added = with_only(last.said, listed) if last else NO_MENU
    states = sorted((with_only(origin.earlier.menu, listed), added), key=lambda m: m.version)
    earlier = replace(origin.earlier, menu=overlaid(*states))
    return Origin(_ADDED, earlier, origin.compared_with, said_too=added)


def origin_of(tx: Tx, file: MenuFile) -> Origin:
    columns = " ".join([menu_files.FILE, *sorted(file.table.cells)])
    if not (current := menus.current(tx)).items:
        has_no_version = file.mark and marks.digest_in(file.mark) == marks.NO_DIGEST
        return Origin((has_no_version and file.mark) or columns, Earlier(NO_MENU))
    last, alike = menu_files.last_file(tx), menu_files.last_from(tx, columns)
    earlier = Earlier(last.said if last else current, same_columns=alike.said if alike else NO_MENU)
    listed = Origin(columns, earlier, "the last file that was imported")
    if file.mark:
        found = _marked(tx, file.mark)
    else:
        found = _unmarked(tx, file, listed) if _is_like_a_download(file.table) else None
    is_new_kind = last and last.source != menu_files.FILE and not alike
    if found or not (is_new_kind and _headings(file.table) <= _DOWNLOAD_HEADINGS):
        return found or listed
    # It may be a download that has lost many columns.
    versions = (menu for menu in menus.since(tx, 0, earlier.menu.version) if _is_alike(menu, file))
    older = _nearer(_distance_from(file), versions, earlier.menu)
    return listed._replace(earlier=replace(earlier, older=older))


def _is_like_a_download(table: Table) -> bool:
    """Its user may have deleted a column or two."""
    return "currency" in (headings := _headings(table)) and len(_FIRST_HEADINGS - headings) <= 2


def _headings(table: Table) -> set[str]:
    return set(map(heading_key, (*table.headings.values(), *table.unread)))


def _marked(tx: Tx, mark: str) -> Origin | None:
    """None if it came from another appliance, or from a version that is no longer kept."""
    version, last = menus.by_digest(tx, marks.digest_in(mark)), menu_files.last_from(tx, mark)
    if last and last.said.version >= version.version:
        return Origin(mark, Earlier(last.said), "this file as it was last imported")
    if not version.version and marks.digest_in(mark) != marks.NO_DIGEST:
        return None
    earlier = Earlier(_as_downloaded(tx, version, mark))
    return Origin(mark, earlier, "the download that it came from")


def _unmarked(tx: Tx, file: MenuFile, listed: Origin) -> Origin | None:
    """It has a download's columns, so it came from the oldest of the versions most like it.

    One from before the last such import is only a maybe: the file is either a second copy of
    that version, or the same copy with a change undone.
    """
    distance, own = _distance_from(file), menu_files.last_from(tx, _UNMARKED)
    start = max(own.said.version if own else 0, listed.earlier.same_columns.version)
    nearest = min(menus.since(tx, start), key=distance)
    is_own = own is not None and distance(own.said) <= distance(nearest)
    found = own.said if own and is_own else nearest
    last = listed.earlier.menu
    if not _is_alike(found, file) or (last.version >= start and distance(last) < distance(found)):
        return None
    older = _nearer(distance, menus.since(tx, 0, start), own.said if own else found)
    if older.items and not distance(older) and _is_all_its_own(tx, older.version, start):
        older = NO_MENU
    earlier = Earlier(
        found if is_own else _as_downloaded(tx, found),
        is_guess=True,
        older=_as_downloaded(tx, older) if older.items and distance(found) else NO_MENU,
    )
    is_untouched = not (is_own or distance(found))
    return Origin(_UNMARKED, earlier, "the earlier menu that is most like it", is_untouched)


def _is_alike(menu: Menu, file: MenuFile) -> bool:
    return 2 * len(menu.items.keys() & file.menu.items) >= len(file.menu.items)


def _nearer(distance: Callable[[Menu], int], versions: Iterable[Menu], than: Menu) -> Menu:
    """The latest of those most like the file, if it is more so than this menu."""
    nearest = min(reversed([*versions]), key=distance, default=than)
    return nearest if distance(nearest) < distance(than) else NO_MENU


def _is_all_its_own(tx: Tx, after: int, up_to: int) -> bool:
    """Whether such files made all these versions, as when a program goes to and fro."""
    return menu_files.versions_from(tx, _UNMARKED) >= set(range(after + 1, up_to + 1))


def _distance_from(file: MenuFile) -> Callable[[Menu], int]:
    """How many cells and rows differ."""
    items = file.menu.items

    @cache
    def differing(item: Item) -> int:
        if item.id not in items:
            return 1
        theirs, ours = fields_of(item), fields_of(items[item.id])
        return sum(theirs.get(name) != ours.get(name) for name in file.said.of_items[item.id])

    return lambda menu: sum(map(differing, menu.items.values())) + len(items.keys() - menu.items)


def _as_downloaded(tx: Tx, menu: Menu, mark: str = "") -> Menu:
    """Written and read again, so that nothing that reading does counts as a change."""
    currency = restaurant.settings(tx).currency
    photos = {item.photo for item in menu.items.values() if item.photo}
    with tempfile.TemporaryDirectory() as scratch:
        with (path := Path(scratch, "menu.csv")).open("w", encoding="utf-8", newline="") as file:
            writing.write(file, download.menu_rows(menu, currency, mark))
        try:
            return read_menu(path, currency, Catalogue(menu, menu.items), NO_OPTIONS, photos).menu
        except BadInput:  # the user's copy was read, so they have corrected it or given an option
            return menu
