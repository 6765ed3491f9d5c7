"""Which item each row of a menu file is, even if the console has renamed it since."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from edge.core.errors import BadCell
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.catalogue import Catalogue
from edge.importing.menu.menu_table import as_downloaded, ids_in, names_in
from edge.importing.tabular.numbers import MoneyColumn
from edge.importing.tabular.table import Table
from edge.menu.model.edits.dishes import sized_name
from edge.menu.model.edits.tidying import free_id
from edge.menu.model.menu import Item, Menu


def items_of_rows(table: Table, currency: Currency, known: Catalogue, earlier: Menu) -> list[Item]:
    """`earlier` has the names that this file last used."""
    dishes, sizes = table.parse("item", catalogue.read_name), names_in(table, "size")
    prices, own = MoneyColumn(table, "price", currency).prices(), as_downloaded(table)
    names = [
        (sized_name if is_own else catalogue.sized_name)(dish, size)
        for dish, size, is_own in zip(dishes, sizes, own, strict=True)
    ]
    finder, items = _Finder(known, earlier, names), []
    for index, (name, given) in enumerate(
        zip(names, _told_apart(table, names, prices), strict=True)
    ):
        try:
            items.append(Item(finder.id_for(name, given), name, prices[index]))
        except BadCell as error:
            raise table.error(index, error.notice) from None
    rows = list(map(_Row, items, dishes, sizes, own))
    return _one_item_an_id(table, list(_with_sizes(rows, known.menu, "size" in table.cells)))


def _told_apart(table: Table, names: list[str], prices: list[int]) -> list[str]:
    """The rows' ids. Different dishes with one name or one SKU go by the till's own id instead."""
    ids, kinds = ids_in(table), defaultdict[str, set[tuple[str, int]]](set)
    for id, name, price in zip(ids, names, prices, strict=True):
        kinds[id or slug(name)].add((name.casefold(), price))
    rows = zip(ids, names, table.each("spare-id", catalogue.read_code), strict=True)
    return [spare or id if len(kinds[id or slug(name)]) > 1 else id for id, name, spare in rows]


class _Row(NamedTuple):
    item: Item
    dish: str
    size: str
    is_downloaded: bool


def _with_sizes(rows: list[_Row], menu: Menu, has_column: bool) -> Iterator[Item]:
    ids_of, listed = dict[str, set[str]](), menu.items
    for row in rows:
        ids_of.setdefault(slug(row.dish), set()).add(row.item.id)
    sized = {slug(row.dish) for row in rows if row.size}
    as_listed = {i.id for i, *_ in rows if i.id in listed and listed[i.id].name == i.name}
    for item, dish, size, is_downloaded in rows:
        if not is_downloaded:
            is_size = item.name != dish or (has_column and len(ids_of[slug(dish)]) > 1)
        elif not size and ids_of[slug(dish)] <= as_listed:
            is_size = listed[item.id].size_of == dish  # which an empty cell cannot say
        else:
            is_size = slug(dish) in sized
        yield replace(item, size=size or None, size_of=dish) if is_size else item


class _Finder:
    def __init__(self, known: Catalogue, earlier: Menu, names: list[str]) -> None:
        self._known, self._listed = known, set(map(slug, names))
        self._was = {id: slug(i.name) for id, i in earlier.items.items() if id in known.items}
        counts = Counter(self._was.values())
        fresh = self._listed - counts.keys()
        self._meant = {  # though it has been renamed since, or another dish has its name too
            name: id
            for id, name in self._was.items()
            if counts[name] == 1
            if (now := slug(known.items[id].name)) != name or id in known.menu.items
            if now not in fresh  # or else the file has caught up, in another row
        }

    def id_for(self, name: str, given: str) -> str:
        known = self._known
        if self._was.get(given) == slug(name):
            return given
        if given:
            return known.id_for(name, given)
        if meant := self._meant.get(slug(name)):
            return meant
        holder = known.items.get(id := known.id_for(name, ""))
        is_anothers = holder and not known.has_name(name) and slug(holder.name) in self._listed
        return free_id(id, known.items) if is_anothers else id


def _one_item_an_id(table: Table, items: list[Item]) -> list[Item]:
    """An item may stand in several categories, but two different ones cannot share an id."""
    first, has_ids = dict[str, int](), any(table.column("item-id"))
    for index, item in enumerate(items):
        other = items[place := first.setdefault(item.id, index)]
        if slug(other.name) != slug(item.name):
            why = notice(
                "id_of_two_dishes",
                "{name!r} has the id of {other!r} in row {row} ({id}); give each its own",
                name=item.name,
                other=other.name,
                row=table.rows[place],
                id=item.id,
            )
            raise table.error(index, why)
        if (other.name.casefold(), other.price) != (item.name.casefold(), item.price):
            why = notice(
                "id_shared",
                "{name!r} is the same item as in row {row} ({id}), but differs in name or price; "
                "{remedy}",
                remedy="give each its own id"
                if has_ids
                else "rename one, or give each its own id in a SKU column",
                name=item.name,
                row=table.rows[place],
                id=item.id,
            )
            raise table.error(index, why)
    return [items[first[item.id]] for item in items]
