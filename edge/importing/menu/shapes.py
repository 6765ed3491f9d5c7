"""Price lists that are laid out for reading: with headings, notes, and a column for each size."""

import re
from itertools import pairwise

from edge.core.names import is_size
from edge.importing.tabular.header import Places, heading_key
from edge.importing.tabular.table import Table

_PRICE_OF, _MORE_ALLERGENS = "price of ", "allergens "
_WORD_PRICE = re.compile(r"\bprice\b|[()\[\]_]", re.IGNORECASE)
_ALLERGENS = re.compile(r"allerg(ens?|ene|ies|yinformation)\d*")
_TRACES = re.compile(r"maycontain.*|traces?(of)?")
_NOTE = re.compile(r"^\*|\b(prices?|vat|please|served)\b|(\S+ ){7}", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub ?)totals?:?|totals?:", re.IGNORECASE)


def size_columns(headings: list[str]) -> Places:
    """Such as `Small` and `Large`, or `Price (12")`."""
    labels = (" ".join(_WORD_PRICE.sub(" ", heading).split()) for heading in headings)
    found = {_PRICE_OF + label: [place] for place, label in enumerate(labels) if is_size(label)}
    if len(found) < 2:
        return {}
    plain = [place for place, heading in enumerate(headings) if heading.casefold() == "price"]
    return found | {"price": plain[:1] or next(iter(found.values()))}


def allergen_columns(headings: list[str]) -> Places:
    """They may run on into columns without a heading, or have one for what a dish may contain."""
    found: list[int] = []
    for place, heading in enumerate(headings):
        if _ALLERGENS.fullmatch(heading_key(heading)) or (not heading and place - 1 in found):
            found.append(place)
    if found:
        found += (
            p for p, heading in enumerate(headings) if _TRACES.fullmatch(heading_key(heading))
        )
    more = {f"{_MORE_ALLERGENS}{number}": [place] for number, place in enumerate(found[1:], 2)}
    return {"allergens": found[:1]} | more if found else {}


def straighten(table: Table) -> None:
    """Afterwards each row that has a name is one item, with its category."""
    _gather_allergens(table)
    _row_for_each_size(table)
    names, prices = table.cells["item"], table.cells["price"]
    for index, name in enumerate(names):
        if _TOTAL.fullmatch(name) or (not prices[index] and _NOTE.search(name)):
            names[index] = prices[index] = ""
    _fill_in_categories(table)
    sizes = table.column("size")
    for index in range(1, len(names)):  # a dish's further sizes may leave its name out
        if not names[index] and sizes[index] and sizes[index - 1]:
            names[index] = names[index - 1]


def _gather_allergens(table: Table) -> None:
    more = [table.cells.pop(name) for name in list(table.cells) if name.startswith(_MORE_ALLERGENS)]
    table.headings = {name: h for name, h in table.headings.items() if h}
    if "allergens" not in table.cells:
        return
    cells, dish = table.cells["allergens"], 0
    for index, others in enumerate(zip(cells, *more, strict=True)):
        # What a dish may contain does not say what it does contain.
        cells[index] = ", ".join(filter(None, others)) if others[0] else ""
        if table.cells["item"][index] or table.cells["price"][index]:
            dish = index
        elif any(others):
            cells[dish] = ", ".join(filter(None, (cells[dish], *others)))


def _row_for_each_size(table: Table) -> None:
    fields = [name for name in table.cells if name.startswith(_PRICE_OF)]
    if not fields:
        return
    columns = {name.removeprefix(_PRICE_OF): table.cells.pop(name) for name in fields}
    rows = [
        (index, *sized)
        for index, plain in enumerate(table.cells["price"])
        for sized in [(size, c[index]) for size, c in columns.items() if c[index].strip("-")]
        or [("", plain)]
    ]
    table.cells = {name: [cells[row[0]] for row in rows] for name, cells in table.cells.items()}
    table.cells |= {"size": [row[1] for row in rows], "price": [row[2] for row in rows]}
    table.rows = type(table.rows)("I", (table.rows[row[0]] for row in rows))
    for name in table.cells.keys() & {"item-id", "cost"}:  # which size's would it be?
        table.ignore(name)


def _fill_in_categories(table: Table) -> None:
    if "category" not in table.cells:
        table.cells["category"] = _headings_among_dishes(table)
    names = table.cells["category"]
    # Written once above each group, as merged cells are saved. Square's blanks are really blank.
    neighbours = pairwise(zip(names, table.rows, strict=True))
    runs_on = (
        name and name == below and row != next_row for (name, row), (below, next_row) in neighbours
    )
    if "token" not in table.cells and not any(runs_on):
        for index in range(1, len(names)):
            names[index] = names[index] or names[index - 1]


def _headings_among_dishes(table: Table) -> list[str]:
    """A list that opens with a lone name, such as `Starters`, has its categories that way."""
    names, found = table.cells["item"], [""] * len(table)
    lone = [sum(map(bool, row)) == 1 for row in zip(*table.cells.values(), strict=True)]
    for index, name in enumerate(names[:-1] if lone[0] else ()):
        if name and lone[index] and not lone[index + 1]:
            found[index], names[index] = name, ""
    return found
