"""A column that would change the totals is not passed over in silence."""

import re
from pathlib import Path

from edge.core.errors import BadInput
from edge.importing.catalogue import Catalogue
from edge.importing.orders import by_content
from edge.importing.orders.columns import LAYOUT, NET_HEADINGS
from edge.importing.orders.proposing import SAMPLE_ROWS, first_places
from edge.importing.orders.row_kinds import STATUS_FIELDS, Kind, kind_named
from edge.importing.tabular.contents import Sample, sample_of
from edge.importing.tabular.header import Header, heading_key
from edge.importing.tabular.sources import Source, choices
from edge.importing.tabular.table import Table, distinct_cells, read_flag

# A file may lack these fields.
_NEAR_MISSES = {
    "quantity": "qty|quantit",
    "price": "price(?!point)|sales$|amount|subtotal|revenue|^value$",
    "date": "^date|date$|^day$",
}
_LIKE_A_DISCOUNT = re.compile(
    "discount|rabat|descuent|descont|sconto|korting|promo|coupon|^comps?$"
)
_LIKE_A_VOID = re.compile("void|cancel|refund|delet|storn|an+ul|return(?!ing)")
_MOST_WORDS = 12  # in a column of statuses


def check(table: Table, source: Source, header: Header, known: Catalogue) -> None:
    settled = table.headings.keys() | dict(table.options.columns).keys()
    for name in (name for name in _NEAR_MISSES if name not in settled):
        for heading in table.unread:
            if re.search(_NEAR_MISSES[name], heading_key(heading)):
                raise _near_miss(table.path, name, heading)
    is_worth_it = table.unread and header.line
    if not (sample := is_worth_it and sample_of(source, header.view, SAMPLE_ROWS, header.line)):
        return
    if not settled >= _NEAR_MISSES.keys() and any(sample.columns.values()):
        guessed = by_content.guess(sample, first_places(header), known).places
        for name in (name for name in _NEAR_MISSES if name in guessed and name not in settled):
            if name != "quantity" or len(set(sample.columns[guessed[name]])) > 1:
                raise _near_miss(table.path, name, sample.heading(guessed[name]))
    unread = {p: cells for p, cells in sample.columns.items() if sample.headings[p] in table.unread}
    if not settled & {"discount", "total"}:
        _check_discounts(table, sample, unread)
    few = [p for p, cells in unread.items() if len(set(cells)) <= _MOST_WORDS]
    _check_statuses(table, sample, distinct_cells(source, header, few, 2 * _MOST_WORDS + 1))


def _near_miss(path: Path, name: str, heading: str) -> BadInput:
    return BadInput(
        "unrecognised_column",
        "{path}: no {name} column was recognised, but {heading!r} may be it",
        path=path,
        name=name,
        heading=heading,
    )


def _check_discounts(table: Table, sample: Sample, unread: dict[int, list[str]]) -> None:
    if heading_key(table.headings.get("price", NET_HEADINGS[0])) in map(heading_key, NET_HEADINGS):
        return
    for place, cells in unread.items():
        are_sums = not any(re.search(r"[^\W\d]{4}", cell) for cell in set(cells))
        has_any = any(set(cell) & set("123456789") for cell in set(cells))
        if _LIKE_A_DISCOUNT.search(heading_key(sample.headings[place])) and are_sums and has_any:
            raise BadInput(
                "unread_discount",
                "{path}: {heading!r} may hold discounts",
                path=table.path,
                heading=sample.heading(place),
            )


def _check_statuses(table: Table, sample: Sample, columns: dict[int, set[str]]) -> None:
    chosen = dict(table.options.columns)
    is_waived = any(chosen.get(name) == "" for name in STATUS_FIELDS)
    free = [] if is_waived else [name for name in STATUS_FIELDS if name not in table.headings]
    is_foreign = heading_key(table.headings["item"]) not in map(
        heading_key, LAYOUT.headings["item"]
    )
    is_foreign &= not re.search("item|name|desc|prod", table.headings["item"], re.IGNORECASE)
    flags = []
    for place, cells in columns.items():
        key = heading_key(sample.headings[place])
        if _are_flags(cells):
            flags += [place] * bool(is_foreign or _LIKE_A_VOID.search(key))
        elif free and (marks := [cell for cell in cells if _is_a_mark(cell)]):
            raise _question(table, free[0], sample.heading(place), f"holds {marks[0][:30]!r}")
    if flags and "void" not in table.headings.keys() | chosen.keys():
        first, *others = map(sample.heading, flags)
        also = f", like {choices(others)}" if others else ""
        raise _question(table, "void", first, f"holds yes and no{also}")


def _is_a_mark(cell: str) -> bool:
    return len(cell.split()) <= 3 and kind_named(cell) >= Kind.REFUND


def _are_flags(cells: set[str]) -> bool:
    try:
        return set(map(read_flag, cells)) == {True, False}
    except ValueError:
        return False


def _question(table: Table, name: str, heading: str, why: str) -> BadInput:
    return BadInput(
        "unread_status",
        "{path}: {heading!r} {why}, so it may mark rows that are void or refunded",
        path=table.path,
        name=name,
        heading=heading,
        why=why,
    )
