"""A chain's history as its tills would export it: a file for each store and month, with flaws."""

import csv
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from firmware_sim.chain import Chain

HEADINGS = (
    "Store",
    "Region",
    "Order number",
    "Order date",
    "Category",
    "Item",
    "Quantity",
    "Unit price",
)
_NUMBER, _DATE, _QUANTITY, _PRICE = 2, 3, 6, 7
_SPOILT = {_DATE: "not recorded", _QUANTITY: "two", _PRICE: "#VALUE!"}

Row = list[str]


def _csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADINGS, *rows])


def _json_lines(path: Path, rows: list[Row]) -> None:
    with path.open("w") as file:
        file.writelines(f"{json.dumps(dict(zip(HEADINGS, row, strict=True)))}\n" for row in rows)


def _parquet(path: Path, rows: list[Row]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    parquet.write_table(pa.table(list(zip(*rows, strict=True)), HEADINGS), path)


FORMATS: dict[str, Callable[[Path, list[Row]], None]] = {
    "csv": _csv,
    "jsonl": _json_lines,
    "parquet": _parquet,
}


@dataclass(frozen=True)
class Exports:
    chain: Chain
    days: list[date]
    orders_a_day: int
    flaws: float  # the share of orders with each kind of flaw
    seed: int

    def write(self, out: Path, stores: int, format: str) -> Counter[str]:
        """What the files hold."""
        truth = Counter[str]()
        for store in range(stores):
            (folder := out / _name(store)).mkdir(parents=True)
            for name, rows in self._files(store, truth):
                FORMATS[format](folder / f"{name}.{format}", rows)
                truth.update(rows=len(rows), files=1)
        return truth

    def _files(self, store: int, truth: Counter[str]) -> Iterator[tuple[str, list[Row]]]:
        dice, again = random.Random(f"{self.seed} {store}"), list[Row]()
        for month, days in groupby(self.days, lambda day: f"{day:%Y-%m}"):
            rows = []
            for order in (order for day in days for order in self._orders(store, day)):
                truth["orders"] += 1
                rows += order
                flaw = int(dice.random() / self.flaws) if self.flaws else None
                if flaw == 0:
                    truth["repeated orders"] += 1
                    again += order
                elif flaw == 1:
                    truth["refunds"] += 1
                    rows.append(_changed(order[0], _QUANTITY, "-1"))
                elif flaw == 2:
                    truth["bad rows"] += 1
                    rows.append(_changed(order[0], *dice.choice(list(_SPOILT.items()))))
            yield month, rows
        if again:
            yield "sent-again", again

    def _orders(self, store: int, day: date) -> Iterator[list[Row]]:
        chain, sold = self.chain, self.chain.day(store, day, self.orders_a_day)
        where = _name(store), chain.region_of(store)
        prices = [f"{price / 100:.2f}" for price in chain.prices]
        columns = sold.numbers, sold.times.astype(str), sold.items, sold.quantities
        rows = (
            [*where, str(number), time, chain.categories[i], chain.names[i], str(many), prices[i]]
            for number, time, i, many in zip(*(c.tolist() for c in columns), strict=True)
        )
        return (list(order) for _, order in groupby(rows, lambda row: row[_NUMBER]))


def days_until(last: date, count: int) -> list[date]:
    return [last - timedelta(days) for days in reversed(range(count))]


def _name(store: int) -> str:
    return f"store-{store + 1:04}"


def _changed(row: Row, place: int, cell: str) -> Row:
    return [*row[:place], cell, *row[place + 1 :]]
