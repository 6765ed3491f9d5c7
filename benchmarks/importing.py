"""Time and peak memory of `maitre orders import` for invented exports, beside pandas."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

import click
import openpyxl

from benchmarks.machine import Cost, cost_of
from benchmarks.report import print_table
from edge.core import limits

LINES, ROUNDS = 300_000, 3
# What a data scientist would do: read it, parse its dates, and write one table.
PANDAS = """
import sqlite3, sys, tempfile, pandas
table = pandas.read_csv(sys.argv[1])
when = table["Date"] + " " + table["Time"] if "Time" in table else table["Order Date"]
table["at"] = pandas.to_datetime(when, dayfirst="/" in when[0])
with tempfile.TemporaryDirectory() as folder, sqlite3.connect(folder + "/lines.db") as db:
    table.to_sql("lines", db, index=False)
"""
DISHES = [(f"Dish number {number}", 2 + number % 40 / 4) for number in range(250)]
PLAIN = ["Order Number", "Order Date", "Item Name", "Quantity", "Product Price"]
SQUARE = (
    "Date,Time,Time Zone,Category,Item,Qty,Price Point Name,SKU,Modifiers Applied,Gross Sales,"
    "Discounts,Net Sales,Tax,Transaction ID,Payment ID,Event Type,Location,Customer Name,Token"
)

Rows = Iterator[list[object]]


def sales(most_lines: int) -> Iterator[tuple[int, datetime, str, int, float]]:
    dice, at = random.Random(0), datetime(2016, 1, 1)
    for number in count(1):
        at += timedelta(seconds=dice.randint(60, 500))
        for name, price in dice.sample(DISHES, dice.randint(1, most_lines)):
            yield number, at, name, dice.choice((1, 1, 1, 2)), price


def sorted_by_price(lines: int) -> Rows:
    yield PLAIN
    for number, at, *line in sorted(islice(sales(10), lines), key=lambda sale: sale[4]):
        yield [number, f"{at:%d/%m/%Y %H:%M}", *line]


def like_square(lines: int) -> Rows:
    yield SQUARE.split(",")
    for number, at, name, quantity, price in islice(sales(3), lines):
        id, total = uuid.uuid5(uuid.NAMESPACE_OID, str(number)).hex, f"${quantity * price:.2f}"
        when = [at.date(), at.time(), "Eastern Time (US & Canada)"]
        what = ["Food", name, f"{quantity}.0", "Regular", "", "Oat Milk" * (number % 2)]
        paid = [total, "$0.00", total, f"${quantity * price * 0.07:.2f}", id, id[::-1], "Payment"]
        yield [*when, *what, *paid, "High Street", f"Guest {number}", f"T{name[12:]}"]


def a_line_an_order(lines: int) -> Rows:
    yield PLAIN
    for number, at, *line in islice(sales(1), lines):
        yield [uuid.uuid5(uuid.NAMESPACE_OID, str(number)), at.isoformat(), *line]


def in_time_order(lines: int) -> Rows:
    yield PLAIN
    yield from map(list, islice(sales(10), lines))


def write(path: Path, rows: Rows) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            return csv.writer(file).writerows(rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    return book.save(path)


def imported(path: Path, succeeds: bool = True) -> Cost:
    with tempfile.TemporaryDirectory() as data:
        maitre = [sys.executable, "-m", "edge"]
        init = ["init", "--currency", "USD", "--timezone", "America/New_York", "--data", data]
        subprocess.run([*maitre, *init], check=True, stdout=subprocess.DEVNULL)
        return cost_of([*maitre, "orders", "import", path, "--data", data], succeeds)


def written(path: Path, rows: Callable[[int], Rows], lines: int) -> Path:
    # In a child, since a process starts with its parent's peak memory on its record.
    if not (child := os.fork()):
        write(path, rows(lines))
        os._exit(0)
    os.waitpid(child, 0)
    return path


def compared(ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> list[str]:
    """In turns, so that the machine's drift falls on both alike."""
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    own, other = (median(cost.processor_s for cost in side) for side in zip(*rounds, strict=True))
    peak_mb = max(cost.peak_mib for cost, _ in rounds) * 2**20 / 1e6
    return [f"{own:.1f}", f"{other:.1f}", f"{own / other:.1f}x", f"{peak_mb:.0f}"]


@click.command()
@click.option("--lines", type=click.IntRange(1), default=LINES, show_default=True)
def main(lines: int) -> None:
    shapes = {
        "5.5 lines an order": in_time_order,
        "The same, sorted by price, with the day first": sorted_by_price,
        "Like Square's, 2 lines an order": like_square,
        "One line an order, long ids": a_line_an_order,
    }
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in shapes.items():
            path = written(Path(folder, f"{rows.__name__}.csv"), rows, lines)
            by_pandas = partial(cost_of, [sys.executable, "-c", PANDAS, path])
            results.append([name, *compared(partial(imported, path), by_pandas)])
        book = written(Path(folder, "in_time_order.xlsx"), in_time_order, lines)
        both = (partial(imported, path) for path in (book, book.with_suffix(".csv")))
        results.append(["The first as xlsx, beside its CSV", *compared(*both)])
        (path := Path(folder, "over.csv")).write_text(
            "Order,Item\n" + "1,Tea\n" * limits.FILE_LINES
        )
        refusal = imported(path, succeeds=False).seconds
    print_table(["File", "Maitre, s", "The other, s", "Ratio", "Peak MB"], results)
    print(f"\nA file one line over the limit is refused in {refusal:.1f} s.")


if __name__ == "__main__":
    main()
