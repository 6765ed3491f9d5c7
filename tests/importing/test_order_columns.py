"""Sales under headings that are not known."""

import random
from datetime import datetime, timedelta

import pytest

from tests.importing.advice import import_as_advised, totals, with_nonsense_headings
from tests.insights.refusals import refused

PRICES = {"Súpa dagsins": 640, "Kjötsúpa": 1150, "Rúgbrauð": 325, "Skyr": 480, "Kaffi": 295}
PRICES |= {"Plokkfiskur": 1395, "Kleina": 210}


def lines(seed, orders=60):
    rng, at = random.Random(seed), datetime(2026, 7, 13, 11)
    for number in range(101, 101 + orders):
        at += timedelta(minutes=rng.randint(2, 40))
        waiter = rng.choice(["Bar", "Floor", "Terrace", "Window", "Hatch"])
        items = rng.sample(list(PRICES), rng.randint(1, 4))
        for line, item in enumerate(items, 1):
            quantity = rng.choice([1, 1, 1, 2, 3])
            gross, off = quantity * PRICES[item], 50 * (rng.random() < 0.1)
            yield {
                **{"order": number, "at": at, "date": at.date(), "time": at.time()},
                **{"item": item, "quantity": quantity, "lines": len(items), "waiter": waiter},
                **{"unit": PRICES[item] / 100, "gross": gross / 100, "off": off / 100},
                **{"net": (gross - off) / 100, "void": rng.random() < 0.05},
                **{"line": line, "course": list(PRICES).index(item) % 2 + 1},
                "tax": round(gross * 0.07) / 100,
                "taxed": (gross + round(gross * 0.07)) / 100,
            }


def as_file(rows, fields):
    cells = (",".join(str(row[field]) for field in fields) + "\n" for row in rows)
    return ",".join(fields) + "\n" + "".join(cells)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("fields", "questions"),
    [
        ("order at item quantity unit", 0),
        ("order date time item quantity gross waiter lines", 0),
        ("order item quantity unit gross", 0),
        ("order at item quantity unit line course", 0),
        ("order at item quantity gross tax taxed", 1),
        ("order at item quantity gross off net", 1),
        ("order at item quantity gross void", 2),
    ],
)
def test_columns_are_found_by_their_values_in_any_order(office, fields, questions, seed):
    rows, fields = list(lines(seed)), fields.split()
    random.Random(seed).shuffle(fields)
    _, asked = import_as_advised(office, with_nonsense_headings(as_file(rows, fields)))
    sold = [row for row in rows if not (row["void"] and "void" in fields)]
    revenue = sum(round(100 * row["net" if "net" in fields else "gross"]) for row in sold)
    assert (totals(office), len(asked)) == ((len({r["order"] for r in sold}), revenue), questions)


def test_a_discount_with_no_net_column_is_asked_about(office):
    content = as_file(lines(0), ["order", "at", "item", "quantity", "gross", "off"])
    with refused("--discounts included"):
        import_as_advised(office, with_nonsense_headings(content))


@pytest.mark.parametrize("heading", ["Name", "Items"])
def test_a_vague_heading_is_the_item_if_it_varies_within_orders(office, heading):
    office.import_orders(f"Order,{heading},Price\n1,Tea,2.00\n1,Bun,3.00\n2,Tea,2.00\n")
    assert set(office.menu().items) == {"tea", "bun"}


def test_names_that_stay_the_same_within_orders_are_not_taken_for_items_unasked(office):
    with refused('suggest --column item="Name"'):
        office.import_orders(
            "Order,Name,Price\n1,Ada Quill,2.00\n1,Ada Quill,3.00\n2,Bo Reed,2.00\n"
        )


@pytest.mark.parametrize(
    ("content", "field", "as_advised", "if_ignored"),
    [
        ("Order,Item,Greitt\n1,Tea,2.50\n1,Bun,3.00", "price", 550, 0),
        ("Order,Item,Price,Fjöldi\n1,Tea,2,1\n1,Bun,3,2", "quantity", 800, 500),
        ("Order,Item,Price,Outcome\n1,Tea,2,Paid\n2,Bun,3,Cancelled", "status", 200, 500),
        ("Order,Item,Price,Was voided\n1,Tea,2,N\n2,Bun,3,Y", "void", 200, 500),
        ("Order,Item,Gross sales,Promo\n1,Tea,2,0\n2,Bun,3,0.50", "discount", 450, 500),
    ],
)
def test_an_unread_column_that_would_change_the_totals_is_asked_about(
    office, content, field, as_advised, if_ignored
):
    ignored = office.import_orders(content, dry_run=True, columns=((field, ""),))
    _, asked = import_as_advised(office, content)
    assert (len(asked), totals(office)[1], ignored.net_revenue) == (1, as_advised, if_ignored)
    assert asked[0].endswith(f"--column {field}=")


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("Note", ["avoid nuts", ""]), ("Returning guest", "YN"), ("Ref", "AB"), ("Table", "12")],
)
def test_a_harmless_column_is_passed_over(office, heading, cells):
    report = office.import_orders(
        f"Order,Item,Price,{heading}\n1,Tea,2,{cells[0]}\n2,Tea,2,{cells[1]}\n"
    )
    assert (report.file.table.unread, totals(office)) == ([heading], (2, 400))


def test_a_void_far_down_an_unread_column_is_found(office):
    rows = "".join(f"{n},Tea,2,{'Void' * (n == 3500)}\n" for n in range(1, 3600))
    with refused("'Remark' holds 'Void'"):
        office.import_orders("Order,Item,Price,Remark\n" + rows)


def test_an_unknown_status_is_named(office):
    report = office.import_orders("Order,Item,Price,Status\n1,Tea,2,Paid\n2,Bun,3,Hætt við\n")
    assert "Status says: Hætt við (1)." in " ".join(map(str, report.file.table.notes))


def test_a_price_column_of_zeros_is_asked_about(stocked):
    content = "Order,Item,Price\n1,Cola,0\n"
    with refused("no revenue.*--column price= "):
        stocked.import_orders(content)
    assert stocked.import_orders(content, columns=(("price", ""),)).net_revenue == 400


@pytest.mark.parametrize("is_shuffled", [True, False])
def test_shuffled_rows_are_not_in_the_order_of_adding(office, is_shuffled):
    rows = list(lines(0))
    if is_shuffled:
        random.Random(0).shuffle(rows)
    report = office.import_orders(as_file(rows, ["order", "at", "item"]))
    assert {order.in_adding_order for order in report.file.orders} == {not is_shuffled}
