"""Which columns and rows of a till's export are about items sold.

An export may be laid out for reading: with subtotals, and an order's facts given only once.
"""

import re
from dataclasses import replace

from edge.importing.catalogue import Catalogue
from edge.importing.orders import proposing, unread
from edge.importing.orders.columns import LAYOUT, ORDER_HEADINGS, TILLS, Till
from edge.importing.orders.row_kinds import ORDER_STATUSES
from edge.importing.tabular import locations, numbers
from edge.importing.tabular.cells import is_rounded_id
from edge.importing.tabular.header import best_header, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import Table, read_flag, read_table
from edge.importing.tabular.tills import recognised

_NOT_AN_ITEM = re.compile(
    r"""(?: none|null|n/a | (grand\ |order\ |sub\ ?)?total:? | tips?|gratuity|trinkgeld|rounding
          | (sales\ |state\ )?tax|vat|gst|mwst | delivery|shipping
          | (service|delivery|card|booking|cover)\ ?(sur)?(charge|fee) | surcharge
          | e?-?gift\ ?(card|voucher|certificate)
        )[^a-z]*""",
    re.IGNORECASE | re.VERBOSE,
)
_TOTAL = re.compile(r"(\b|sub)totals?\b|summe|gesamt", re.IGNORECASE)
_OF_THE_ORDER = ("date", "time", "zone", "location", "till")


def read_order_table(
    source: Source, options: Options, known: Catalogue
) -> tuple[Table, Till | None]:
    given, options = options, proposing.with_columns(source, options, known)
    header = best_header(source, LAYOUT, options)
    till, table = recognised(TILLS, header.cells), read_table(source, LAYOUT, options)
    if (intact := _instead_of_rounded_numbers(table)) and "order" not in dict(options.columns):
        rounded, table.cells = table.headings["order"], {}
        columns = (*options.columns, ("order", intact))
        table = read_table(source, LAYOUT, replace(options, columns=columns))
        table.notice(
            "rounded_order_ids",
            "A spreadsheet has rounded the ids in {heading}, so they are not used.",
            heading=rounded,
        )
    proposing.refuse_whole_receipts(table.path, table.cells["item"])
    if till:
        table.usual_dates = till.dates
        table.notice("till_layout", "It has the layout of {till}.", till=till.name)
    else:
        unread.check(table, source, header, known)
    if options != given:
        table.notice(
            "order_columns_by_content",
            "Not all its headings are known, so columns were found by their values.",
        )
    _skip_summaries(table)
    # Some tills call every sale a payment, so the word means a tender only beside other types.
    if any("sale" in cell.casefold() for cell in set(table.cells.get("type", ()))):
        table.skip_where("type", lambda cell: cell.casefold() in ("payment", "tender"), "a payment")
    _fill_in(table)
    for name in table.cells.keys() & (till.first_row_only if till else ()):
        _fill_down(table, name)
    if not all(table.cells["item"]):
        rows = zip(*map(table.column, ("item", "price", "quantity")), strict=True)
        table.skip((not any(cells) for cells in rows), "no item")
    locations.narrow_sales(table)
    table.skip_where("item", lambda name: is_no_item(name, known), "no item")
    table.skip_where("deferred", read_flag, "a gift card or other deferred sale")
    table.skip_where("fee", read_flag, "a fee")
    table.skip_where("quantity", lambda cell: numbers.read_quantity(cell) == 0, "a quantity of 0")
    return table, till


def is_no_item(name: str, known: Catalogue) -> bool:
    return bool(_NOT_AN_ITEM.fullmatch(name)) and not known.has_name(name)


def _instead_of_rounded_numbers(table: Table) -> str | None:
    if not any(map(is_rounded_id, set(table.cells["order"]))):
        return None
    others = {heading_key(h): h for h in (*table.unread, table.headings.get("till", ""))}
    headings = (others[key] for key in map(heading_key, ORDER_HEADINGS) if key in others)
    return next(headings, None)


def _skip_summaries(table: Table) -> None:
    """Rows with no order of their own: notes, subtotals, and a footer that stands apart."""
    numbers, items = table.cells["order"], table.cells["item"]
    if all(numbers) and all(items):
        return
    last = max((index for index, number in enumerate(numbers) if number), default=len(table))
    sums = ("price", "quantity") if "price" in table.cells else ("item",)
    unwanted, is_apart = [], False
    for index, (number, item, *cells) in enumerate(
        zip(numbers, items, *map(table.column, sums), strict=True)
    ):
        is_total = (not number or not item) and bool(_TOTAL.search(number + item))
        after_gap = index > last and table.rows[index] > table.rows[index - 1] + 1
        is_apart = not number and (is_apart or is_total or after_gap)
        unwanted.append(
            is_total or is_apart or not (any(cells) or (number and item)) or not (number or item)
        )
    table.skip(unwanted, "a total or note")


def _fill_in(table: Table) -> None:
    """An order's number, or all that belongs to the order, may stand on its first row alone."""
    numbers = table.cells["order"]
    times = [table.cells[name] for name in ("date", "time") if name in table.cells]
    if not all(map(all, (numbers, *times))):
        shared = [table.cells[name] for name in _OF_THE_ORDER if name in table.cells]
        for index in range(1, len(table)):
            is_same = all(cells[index] in ("", cells[index - 1]) for cells in times)
            if is_same and numbers[index] in ("", numbers[index - 1]):
                for cells in (numbers, *shared):
                    cells[index] = cells[index] or cells[index - 1]
    for name in table.cells.keys() & ORDER_STATUSES:
        _fill_in_status(table, name)


def _fill_in_status(table: Table, name: str) -> None:
    """Elsewhere, an empty status beside a void one is a line that was sold."""
    numbers, cells = table.cells["order"], table.cells[name]
    if all(cells):
        return
    goes_on = [False, *map(str.__eq__, numbers[1:], numbers)]
    stated = {(bool(cell), later) for cell, later in zip(cells, goes_on, strict=True)}
    by_heading = re.search("order|financial|payment", table.headings[name], re.IGNORECASE)
    words = set(cells) - {""}
    on_every_first = (False, False) not in stated and any("void" not in w.casefold() for w in words)
    if (True, True) not in stated and (by_heading or on_every_first):
        _fill_down(table, name)


def _fill_down(table: Table, name: str) -> None:
    numbers, cells = table.cells["order"], table.cells[name]
    for index in range(1, len(table)):
        if not cells[index] and numbers[index] == numbers[index - 1]:
            cells[index] = cells[index - 1]
