"""Which rows of a price list are for sale. No unclear mark is passed over in silence."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from edge.core.errors import BadCell, BadInput
from edge.core.wording import Notice, notice, short_list
from edge.importing.menu import words
from edge.importing.menu.columns import field_under
from edge.importing.tabular.header import heading_key
from edge.importing.tabular.table import Table, read_flag

_LIKE_A_STATUS = re.compile(
    "stat(us|ut|o$|e$)|estado|avail|dispon|verfug|acti[vf]|akti[vf]|at+ivo|enabled|disabled|visib"
    "|sichtbar|hid(e|den)|archiv|publi[sc]|sale$|sellable|soldout|instock|show|display|onmenu|listed"
    "|^86|verkauf|venta$|vente$|venda$"
)
_OF_SOMETHING_ELSE = re.compile(
    "online|web|ship|deliver|pickup|take(away|out)|alert|tax|colou?r|order|name|price|receipt|kitchen"
    "|veg|glut|halal|al[ck]o|scharf|pi[cq]+u?ante|mwst|^iva|^tva|impuesto|inventar|^token"
)
_TICKS = ("x",)  # some mean yes by it, and some no
_UNCLEAR = ", which would have to be yes or no"


def unsold(table: Table, is_export: bool) -> Iterator[tuple[str, list[bool]]]:
    """Each reason, with a flag for each row that is left by then."""
    for name in _marks(table, "archived"):
        yield "archived", _archived(table, name)
    for name in _marks(table, "sellable"):
        yield "not sold", _not_sold(table, name, is_export)


def no_dishes(table: Table) -> Iterator[tuple[str, list[bool]]]:
    """A column called Modifier may as well name a dish's modifiers."""
    yield "a modifier", table.parse("modifier", lambda cell: _flag(cell) is True)
    yield "no dish", table.parse("no-dish", lambda cell: _flag(cell) is True)
    yield "no dish", table.parse("kind", lambda cell: _is_among(cell, words.NO_DISH))


def unpriced(table: Table, blank_is_open: bool) -> list[bool]:
    cells = zip(table.cells["price"], table.column("price-type"), strict=True)
    return [
        (blank_is_open and not price) or any(_is_among(c, words.OPEN_PRICE) for c in (price, kind))
        for price, kind in cells
    ]


def note_weighed(table: Table) -> None:
    flags = zip(table.cells["item"], map(_flag, table.column("by-weight")), strict=True)
    if names := list(dict.fromkeys(name for name, is_weighed in flags if is_weighed)):
        table.notice(
            "sold_by_weight",
            "Sold by weight, so check that the price is a portion's: {names}.",
            names=short_list(names),
        )


def check_unread(table: Table, unread: Mapping[str, set[str]], by_values: bool) -> None:
    """`unread` has each column's different cells.

    In a foreign file, any column of two words may be the mark. That is only a warning, unless
    the other columns were guessed as well.
    """
    if "sellable" in (chosen := dict(table.options.columns)):
        return
    is_foreign = "sellable" not in table.cells and "price" not in table.headings["price"].casefold()
    for heading, own in unread.items():
        key, cells = heading_key(heading), own - {""}
        if _OF_SOMETHING_ELSE.search(key) or len(cells) > 6 or field_under(heading) in chosen:
            continue
        is_suspect = is_foreign and _is_two_words(cells)
        if _is_like_a_mark(key, cells) or (is_suspect and by_values):
            raise _question(table, heading, cells)
        if is_suspect:
            table.notice("sale_mark_unread", "{why}.", why=_doubt(heading, cells))


def _is_like_a_mark(key: str, cells: set[str]) -> bool:
    meanings = set(map(_for_sale, cells))
    if None not in meanings and any(_is_among(cell, words.NOT_SOLD) for cell in cells):
        return True
    return bool(_LIKE_A_STATUS.search(key) and (len(cells) > 1 or meanings & {False, None}))


def _is_two_words(cells: set[str]) -> bool:
    is_two_valued = len(cells) == 2 and all(len(cell) <= 12 for cell in cells)
    return is_two_valued and (None not in map(_for_sale, cells) or all(map(str.isalpha, cells)))


def _doubt(heading: str, cells: set[str]) -> Notice:
    return notice(
        "like_a_sale_mark",
        "{heading!r} may say which rows are for sale. It holds {seen}{unclear}",
        heading=heading,
        seen=short_list([repr(cell[:30]) for cell in sorted(cells)], 4),
        unclear=_UNCLEAR if None in map(_for_sale, cells) else "",
    )


def _question(table: Table, heading: str, cells: set[str]) -> BadInput:
    path, why = table.path, _doubt(heading, cells)
    if known := table.headings.get("sellable"):  # an answer must not replace that one
        return BadInput(
            "second_sale_mark", "{path}: {why}", path=path, why=why, heading=heading, known=known
        )
    return BadInput("unread_sale_mark", "{path}: {why}", path=path, why=why, heading=heading)


def _marks(table: Table, kind: str) -> list[str]:
    """A file may have several columns of one kind. What the user chose replaces them all."""
    names = [name for name in table.cells if name.partition(" ")[0] == kind]
    if kind not in dict(table.options.columns):
        return names
    for name in (name for name in names if name != kind):
        table.ignore(name)
    return [kind] if kind in names else []


def _off_sale(table: Table, name: str, archives: bool) -> list[bool | None]:
    """For each row. None if its mark is not understood."""
    is_joined = " + " in table.headings[name]

    def is_off(cell: str) -> bool | None:
        if (flag := _flag(cell)) is not None and (archives or cell.casefold() not in _TICKS):
            return bool(cell) and flag == archives
        if (sold := _for_sale(cell)) is not None and not (archives and cell.isdecimal()):
            return not sold
        for space in re.finditer(" ", cell) if is_joined and len(cell) < 60 else ():
            both = {is_off(cell[: space.start()]), is_off(cell[space.end() :])}
            if True in both or None not in both:
                return True in both
        return None

    return table.parse(name, is_off)


def _archived(table: Table, name: str) -> list[bool]:
    found = _off_sale(table, name, archives=True)
    if None in found:
        why = notice(
            "unclear_archive_mark",
            "{heading} {cell!r} does not say whether it is for sale; write yes or no",
            heading=table.headings[name],
            cell=table.cells[name][index := found.index(None)][:60],
        )
        raise table.question(index, why)
    return list(map(bool, found))


def _not_sold(table: Table, name: str, is_export: bool) -> list[bool]:
    """A status may be any word, such as Seasonal. So an unclear one only gets a warning."""
    cells, found = table.cells[name], _off_sale(table, name, archives=False)
    # Beside nothing but yes, an empty cell may well mean no.
    blank_is_unclear = not is_export and {_flag(cell) for cell in cells if cell} == {True}
    rows = zip(table.column("item"), cells, found, strict=True)
    if unclear := [
        f"{item} ({cell[:30] or 'empty'})"
        for item, cell, is_off in rows
        if is_off is None or (blank_is_unclear and not cell)
    ]:
        table.notice(
            "unclear_sale_marks",
            "Taken to be for sale, although {heading} does not say yes or no: {names}.",
            heading=table.headings[name],
            names=short_list(unclear),
        )
    return list(map(bool, found))


def _for_sale(cell: str) -> bool | None:
    if _is_among(cell, words.SOLD | words.NOT_SOLD):
        return _is_among(cell, words.SOLD)
    if cell.isdecimal():  # in stock
        return bool(cell.strip("0"))
    return None if cell.casefold() in _TICKS else _flag(cell)


def _flag(cell: str) -> bool | None:
    with suppress(BadCell):
        return read_flag(cell)
    return None


def _is_among(cell: str, keys: frozenset[str]) -> bool:
    return cell[:1].isalpha() and heading_key(cell) in keys
