"""What a menu says of an item besides its name and price."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.menu import readings, traits
from edge.importing.menu.attached_groups import attached
from edge.importing.menu.columns import languages_in
from edge.importing.menu.meal_parts import Parts, parts_reader
from edge.importing.menu.menu_table import as_downloaded, names_in
from edge.importing.menu.option_rows import OptionRows
from edge.importing.tabular.cells import limited
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.table import Table
from edge.menu import pictures
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Item, Menu, Translation

_description = partial(limited, most=limits.DESCRIPTION_LENGTH)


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
        sizes_of: dict[str, list[int]] = {}
        for index, item in enumerate(rows):
            self._rows_of.setdefault(item.id, []).append(index)
            sizes_of.setdefault(_dish(item), []).append(index)
        self._is_own = as_downloaded(table)
        # An item without a value takes that of its dish's first size, but not in a download.
        self._sources = {
            id: own if self._is_own[own[0]] else own + sizes_of[_dish(rows[own[0]])]
            for id, own in self._rows_of.items()
        }

    def items(
        self, currency: Currency, groups: OptionRows, menu: Menu, unsold: list[Item]
    ) -> dict[str, Item]:
        table, before = self._table, self._before
        asked = {id: before[id].options if id in before else () for id in self._rows_of}
        had = {id: tuple(groups.groups[group.id] for group in own) for id, own in asked.items()}
        fields: dict[str, dict[str, Any]] = {
            "cost": self._costs(currency),
            "parts": self._parts(menu, unsold),
            "description": self._shared("description", _description),
            "photo": self._photos(),
            "allergens": self._allergens(),
            "kcal": traits.kcal(table, self._rows_of),
            "diets": traits.diets(table, self._sources),
            "last_day": traits.last_days(table, self._sources, before),
            "options": attached(table, groups, self._sources, had),
        }
        items = {}
        for id, (first, *_) in self._rows_of.items():
            old = replace(before.get(id, item := self._rows[first]), options=had[id])
            if "size" not in table.cells and item.name == old.name:
                item = replace(item, size=old.size, size_of=old.size_of)
            values = {name: found.get(id, getattr(old, name)) for name, found in fields.items()}
            items[id] = replace(item, translations=old.translations, **values)
            given = (name for name, found in fields.items() if id in found)
            self.stated[id] = ["name", "category", "price", *given]
        for language in languages_in(list(self._table.cells), "item", "description"):
            items = self._translated(items, language)
        self._refuse_meals_in_meals(items)
        return items

    def _shared(self, name: str, read: Callable[[str], Any]) -> dict[str, Any]:
        return self._first(name, self._table.parse(name, read))

    def _first(self, name: str, values: Sequence[Any]) -> dict[str, Any]:
        return traits.first_of(values, self._sources) if name in self._table.cells else {}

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
            if self._is_own[index] and cost is None and table.cells["cost"][index][:1] == "0":
                found[item.id] = found[item.id] or 0  # only a till writes 0 for unknown
            found[item.id] = cost or found[item.id]  # an item that is listed twice needs only one
        return found

    def _allergens(self) -> dict[str, tuple[Allergen, ...] | None]:
        if "allergens" not in self._table.cells:
            return {}
        cells = self._table.parse("allergens", readings.allergens)
        found: dict[str, tuple[Allergen, ...] | None] = {}
        for id, rows in self._rows_of.items():
            entered = [listed for row in rows if (listed := cells[row]) is not None]
            found[id] = tuple(sorted(set(chain(*entered)))) if entered else None
        return found

    def _parts(self, menu: Menu, unsold: list[Item]) -> dict[str, Parts]:
        """They may be on the menu already, and not in the file."""
        if "parts" not in self._table.cells:
            return {}
        read = parts_reader(self._rows, unsold, menu)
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
        names = self._first(field := f"item in {language}", names_in(self._table, field))
        descriptions = self._shared(f"description in {language}", _description)
        for field, found in (("name", names), ("description", descriptions)):
            for id in found:
                self.stated[id].append(f"{field} ({language})")

        def translated(item: Item) -> Item:
            known = {t.language: t for t in item.translations}
            old = known.pop(language, Translation(language))
            name = names.get(item.id, old.name)
            is_sized = item.name != item.size_of and not self._is_own[self._rows_of[item.id][0]]
            if name and item.size and is_sized and not name.endswith(")"):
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
