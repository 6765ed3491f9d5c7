"""Time and peak memory of `maitre orders import`, for invented exports of two lengths."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path

import openpyxl

from benchmarks.machine import cost_of
from benchmarks.report import print_table
from edge.core import limits

SHORT, LONG = 75_000, 750_000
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


def in_a_workbook(lines: int) -> Rows:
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


def imported(path: Path, succeeds: bool = True) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    with tempfile.TemporaryDirectory() as data:
        maitre = [sys.executable, "-m", "edge"]
        init = ["init", "--currency", "USD", "--timezone", "America/New_York", "--data", data]
        subprocess.run([*maitre, *init], check=True, stdout=subprocess.DEVNULL)
        cost = cost_of([*maitre, "orders", "import", path, "--data", data], succeeds)
        return cost.seconds, cost.peak_mib * 2**20 / 1e6


def measured(path: Path, rows: Callable[[int], Rows], lines: int) -> tuple[float, float]:
    # In a child, since a process starts with its parent's peak memory on its record.
    if not (child := os.fork()):
        write(path, rows(lines))
        os._exit(0)
    os.waitpid(child, 0)
    return imported(path)


def main() -> None:
    shapes = {
        "5.5 lines an order, sorted by price": ("csv", sorted_by_price),
        "Like Square's, 2 lines an order": ("csv", like_square),
        "One line an order, long ids": ("csv", a_line_an_order),
        "xlsx, 5.5 lines an order": ("xlsx", in_a_workbook),
    }
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (ending, rows) in shapes.items():
            path = Path(folder, f"orders.{ending}")
            (short, _), (long, peak) = (measured(path, rows, lines) for lines in (SHORT, LONG))
            results.append(
                [name, f"{short:.1f}", f"{long:.1f}", f"{long / short:.1f}x", f"{peak:.0f}"]
            )
        (path := Path(folder, "over.csv")).write_text(
            "Order,Item\n" + "1,Tea\n" * limits.FILE_LINES
        )
        refusal, _ = imported(path, succeeds=False)
    print_table(["File", f"{SHORT:,} lines, s", f"{LONG:,} lines, s", "Ratio", "Peak MB"], results)
    print(f"\nA file one line over the limit is refused in {refusal:.1f} s.")


if __name__ == "__main__":
    main()
