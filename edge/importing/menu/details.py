"""What a menu says of an item besides its name and price."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from edge.core import limits
from edge.core.errors import BadCell, NotFound
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.menu.menu_table import languages_in
from edge.importing.tabular.cells import limited
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.table import Table
from edge.menu import pictures
from edge.menu.model.allergens import Allergen, allergens_in
from edge.menu.model.menu import Category, Item, Menu, Translation, items_called

_NOT_ENTERED = ("", "-", "\u2013", "?", "n/a", "unknown", "tbc", "tbd")
_FREE_OF_ALL = ("none", "no allergens", "nil")
_BETWEEN = re.compile(r"( ?[+;,&] ?| and | ?[|/] ?| or )", re.IGNORECASE)
_CHOICE = ("|", "/", "or")
_COUNT = re.compile(r"(\d) ?[x\u00d7]? (.+)", re.IGNORECASE)
_MOST_PIECES = 200
_LONGEST_NAME = 9  # in pieces, where a name itself holds separators
_description = partial(limited, most=limits.DESCRIPTION_LENGTH)

Parts = tuple[tuple[str, ...], ...]


class Details:
    """A column that the file lacks leaves what was known. `stated` names the other fields."""

    def __init__(
        self, table: Table, rows: list[Item], before: dict[str, Item], stored_photos: Iterable[str]
    ) -> None:
        """`rows` has an item for each row, and `before` the same items as last listed."""
        self.stated: dict[str, list[str]] = {}
        self._stored = {pictures.exported_name(id): id for id in stored_photos}
        self.photos: dict[str, bytes] = {}
        self._table, self._rows, self._before = table, rows, before
        self._rows_of: dict[str, list[int]] = {}
        self._sizes_of: dict[str, list[int]] = {}
        for index, item in enumerate(rows):
            self._rows_of.setdefault(item.id, []).append(index)
            self._sizes_of.setdefault(_dish(item), []).append(index)

    def items(self, currency: Currency) -> dict[str, Item]:
        fields: dict[str, dict[str, Any]] = {
            "cost": self._costs(currency),
            "parts": self._parts(),
            "description": self._shared("description", _description),
            "photo": self._photos(),
            "allergens": self._allergens(),
        }
        items = {}
        for id, (first, *_) in self._rows_of.items():
            item, before = self._rows[first], self._before.get(id, self._rows[first])
            if "size" not in self._table.cells and item.name == before.name:
                item = replace(item, size=before.size, size_of=before.size_of)
            values = {name: found.get(id, getattr(before, name)) for name, found in fields.items()}
            items[id] = replace(item, translations=before.translations, **values)
            given = (name for name, found in fields.items() if id in found)
            self.stated[id] = ["name", "category", "price", *given]
        for language in languages_in(list(self._table.cells), "item", "description"):
            items = self._translated(items, language)
        self._refuse_meals_in_meals(items)
        return items

    def _shared(self, name: str, read: Callable[[str], Any]) -> dict[str, Any]:
        """An item without a value takes that of its dish's first size."""
        if name not in self._table.cells:
            return {}
        values, found = self._table.parse(name, read), {}
        for id, rows in self._rows_of.items():
            candidates = chain(rows, self._sizes_of[_dish(self._rows[rows[0]])])
            found[id] = next((values[row] for row in candidates if values[row]), None)
        return found

    def _costs(self, currency: Currency) -> dict[str, int | None]:
        table = self._table
        if "%" in "".join([table.headings.get("cost", ""), *table.column("cost")]):
            table.ignore("cost")  # a share of the price, and not money
        if "cost" not in table.cells:
            return {}
        found: dict[str, int | None] = dict.fromkeys(self._rows_of)
        costs = MoneyColumn(table, "cost", currency).costs()
        for index, (item, cost) in enumerate(zip(self._rows, costs, strict=True)):
            if cost and found[item.id] not in (None, cost):
                why = notice("two_costs", "{name!r} has another cost further up", name=item.name)
                raise table.error(index, why)
            found[item.id] = cost or found[item.id]  # an item that is listed twice needs only one
        return found

    def _allergens(self) -> dict[str, tuple[Allergen, ...] | None]:
        if "allergens" not in self._table.cells:
            return {}
        cells = self._table.parse("allergens", _allergens)
        found: dict[str, tuple[Allergen, ...] | None] = {}
        for id, rows in self._rows_of.items():
            entered = [listed for row in rows if (listed := cells[row]) is not None]
            found[id] = tuple(sorted(set(chain(*entered)))) if entered else None
        return found

    def _parts(self) -> dict[str, Parts]:
        if "parts" not in self._table.cells:
            return {}
        read = partial(_parts, Menu(0, (Category("", "", tuple(self._rows)),)))
        return {id: parts or () for id, parts in self._shared("parts", read).items()}

    def _photos(self) -> dict[str, str | None]:
        """One that cannot be had is reported, and the item keeps the photo that it had."""
        missing: dict[str, object] = {}

        def read(cell: str) -> str | None:
            try:
                photo = pictures.photo_beside(self._table.path.parent, cell) if cell else None
            except (ValueError, OSError) as error:
                if cell in self._stored:  # a download names its photos, and comes without them
                    return self._stored[cell]
                missing[cell] = error.notice if isinstance(error, BadCell) else str(error)
                return cell
            self.photos.update([photo] if photo else [])
            return photo.id if photo else None

        found = self._shared("photo", read)
        for cell, why in list(missing.items())[:1]:
            self._table.notice(
                "photos_not_read",
                "Photos not read: {count:,}. {cell!r} {why}.",
                count=len(missing),
                cell=cell[:60],
                why=why,
            )
        return {id: photo for id, photo in found.items() if photo not in missing}

    def _translated(self, items: dict[str, Item], language: str) -> dict[str, Item]:
        names = self._shared(f"item in {language}", catalogue.read_optional_name)
        descriptions = self._shared(f"description in {language}", _description)
        for field, found in (("name", names), ("description", descriptions)):
            for id in found:
                self.stated[id].append(f"{field} ({language})")

        def translated(item: Item) -> Item:
            known = {t.language: t for t in item.translations}
            old = known.pop(language, Translation(language))
            name = names.get(item.id, old.name)
            if name and item.size and item.name != item.size_of and not name.endswith(")"):
                name = catalogue.sized_name(name, item.size)
            new = Translation(language, name, descriptions.get(item.id, old.description))
            known |= {language: new} if new.name or new.description else {}
            return replace(item, translations=tuple(known[key] for key in sorted(known)))

        return {id: translated(item) for id, item in items.items()}

    def _refuse_meals_in_meals(self, items: dict[str, Item]) -> None:
        for id, item in items.items():
            for part in chain.from_iterable(item.parts):
                if part in items and items[part].parts:
                    why = notice(
                        "part_is_meal",
                        "{name!r} is a meal itself; list its parts instead",
                        name=items[part].name,
                    )
                    raise self._table.error(self._rows_of[id][0], why)


def _dish(item: Item) -> str:
    return slug(item.size_of) if item.size_of else f"#{item.id}"


def _allergens(cell: str) -> tuple[Allergen, ...] | None:
    """Only a cell that says so in a word is free of them all."""
    words = [word for word in cell.casefold().split(", ") if word not in _NOT_ENTERED[:3]]
    if any(word in _NOT_ENTERED for word in words):
        return None
    try:
        found = allergens_in(", ".join(word for word in words if word not in _FREE_OF_ALL))
    except BadCell as error:
        raise BadCell("bad_allergens_cell", "{why}; correct it", why=error.notice) from None
    return tuple(found) if found or set(words) & set(_FREE_OF_ALL) else None


def _parts(menu: Menu, cell: str) -> Parts:
    """A meal's parts, written as `Burger + Fries or Slaw + Cola`."""
    pieces, parts, joins = _BETWEEN.split(cell.strip("+;, ")), list[list[str]](), False
    if len(pieces) > _MOST_PIECES:
        raise BadCell("too_many_parts", "has over {most} parts and choices", most=_MOST_PIECES // 2)
    while any(pieces):
        used, count, items = _longest_name(menu, pieces)
        if joins:
            parts[-1] += items
        else:
            parts += [items] * count
        joins = "".join(pieces[used : used + 1]).strip().casefold() in _CHOICE
        del pieces[: used + 1]
    return tuple(tuple(dict.fromkeys(choice)) for choice in parts)


def _longest_name(menu: Menu, pieces: list[str]) -> tuple[int, int, list[str]]:
    """So that `Fish and Chips` is one part where the menu has that dish."""
    for used in range(min(len(pieces), _LONGEST_NAME), 0, -2):
        text = "".join(pieces[:used])
        with_count = [(int(m[1]), m[2])] if (m := _COUNT.fullmatch(text)) else []
        for count, name in chain([(1, text)], with_count):
            try:
                return used, max(count, 1), [item.id for item in items_called(menu, name, False)]
            except NotFound:
                continue
    raise BadCell(
        "part_not_listed",
        "has {name!r}, which is not on the menu; list it, or leave it out",
        name=pieces[0][:40],
    )
