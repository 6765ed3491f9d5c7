"""Calories, diet marks and last days, by item id.

A cell that is unclear is reported and says nothing, as a till may have its own use for the column.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import TypeVar

from edge.core.errors import BadCell
from edge.core.wording import short_list
from edge.importing.menu import readings
from edge.importing.tabular.dates import read_days
from edge.importing.tabular.table import Table
from edge.menu.model.diets import Diet
from edge.menu.model.menu import Item

T = TypeVar("T")
Rows = Mapping[str, Sequence[int]]  # by id, the rows that may have its value, best first

_NOT_A_PORTIONS_KCAL = re.compile(r"100|kj", re.IGNORECASE)


def first_of(values: Sequence[T | None], rows: Rows) -> dict[str, T | None]:
    return {
        id: next((values[row] for row in places if values[row] not in (None, "", (), [])), None)
        for id, places in rows.items()
    }


def where_clear(
    table: Table, field: str, read: Callable[[str], T | None], rows: Rows
) -> dict[str, T | None]:
    if field not in table.cells:
        return {}
    values, unclear = list[T | None](), {}
    for index, cell in enumerate(table.cells[field]):
        try:
            values.append(read(cell))
        except BadCell as error:
            values.append(None)
            unclear[index] = table.about_cell(field, cell, error)
    for index, why in list(unclear.items())[:1]:
        table.notice(
            "cells_not_read",
            "Cells not read: {count:,}. In row {row}, {why}.",
            count=len(unclear),
            row=table.rows[index],
            why=why,
        )
    found = first_of(values, rows).items()
    return {id: v for id, v in found if v is not None or unclear.keys().isdisjoint(rows[id])}


def kcal(table: Table, rows: Rows) -> dict[str, int | None]:
    if _NOT_A_PORTIONS_KCAL.search(table.headings.get("kcal", "")):
        table.ignore("kcal")
    return where_clear(table, "kcal", readings.kcal, rows)


def diets(table: Table, rows: Rows) -> dict[str, tuple[Diet, ...]]:
    """A word that is not surely a mark gives none, since a guest relies on them."""
    if "diets" not in table.cells:
        return {}
    cells = table.parse("diets", lambda cell: list(readings.diet_words(cell)))
    meanings = readings.diet_meanings(dict.fromkeys(chain(*cells)))
    if unclear := [repr(word[:40]) for word, meaning in meanings.items() if not meaning]:
        table.notice(
            "diets_not_read",
            "In {heading}, these gave no mark: {words}. Write them out as one of: {diets}.",
            heading=table.headings["diets"],
            words=short_list(unclear),
            diets=", ".join(Diet).replace("_", " "),
        )
    return {
        id: tuple(sorted({diet for word in words or () if (diet := meanings[word])}))
        for id, words in first_of(cells, rows).items()
    }


def last_days(table: Table, rows: Rows, before: Mapping[str, Item]) -> dict[str, date | None]:
    if "last-day" not in table.cells:
        return {}
    known = {rows[id][0]: day for id in rows if id in before and (day := before[id].last_day)}
    return first_of(read_days(table, "last-day", known), rows)
