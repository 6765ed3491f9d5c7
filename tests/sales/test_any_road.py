"""One day's sales, sent by any mix of roads in any order. Seeded; all of it is invented."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest

from edge.sales.booking.bulk import undo_import
from edge.sales.booking.deciding import Decision, decide
from edge.sales.sql import held, orders
from tests.support import line

pytestmark = pytest.mark.slow

PRICES = {"burger": 1200, "wrap": 800, "soup": 500, "fries": 300, "cola": 400, "shake": 500}
OPENING = datetime(2026, 3, 2, 11)
SEEDS = 40


@dataclass(frozen=True)
class Sale:
    number: int
    at: datetime
    items: tuple[str, ...]
    refunded: str | None
    page_id: str
    keyed_at: datetime


def a_day(dice):
    """Every third guest or so buys just what the one before did, moments later."""
    sales, at = [], OPENING
    for number in range(1, dice.randint(6, 16)):
        is_twin = sales and dice.random() < 0.3
        at += timedelta(seconds=dice.randint(5, 40) if is_twin else dice.randint(400, 2400))
        items = sales[-1].items if is_twin else dice.sample(list(PRICES), dice.randint(1, 3))
        refunded = items[0] if dice.random() < 0.15 else None
        page_id = "x" + "".join(dice.choices("0123456789abcdefghijklmnopqrstuvwxyz", k=19))
        keyed_at = at + timedelta(seconds=dice.randint(-90, 90))
        sales.append(Sale(number, at, tuple(items), refunded, page_id, keyed_at))
    return sales


def a_stretch(dice, sales):
    """Exports and outages cover stretches of time, so they never part two guests at the counter."""
    gaps = [n for n in range(1, len(sales)) if sales[n].at - sales[n - 1].at > timedelta(minutes=1)]
    start, end = sorted(dice.sample([0, *gaps, len(sales)], 2))
    return sales if dice.random() < 0.4 else sales[start:end]


def export(sales, dates, with_refunds):
    pattern = {"timed": "%Y-%m-%d %H:%M,", "dated": "%Y-%m-%d,", "undated": ""}[dates]
    rows = [
        f"{s.number},{s.at:{pattern or '%%'}}{i},1,{PRICES[i] / 100}"
        for s in sales
        for i in s.items
    ]
    for sale in sales if with_refunds else ():
        if item := sale.refunded:
            when = sale.at + timedelta(minutes=3)
            rows.append(f"{sale.number},{when:{pattern or '%%'}}{item},-1,-{PRICES[item] / 100}")
    return "\n".join([f"Order,{'Date,' * bool(pattern)}Item,Qty,Line total", *rows]).replace(
        "%", ""
    )


def upload(id, at, items, revision=0):
    lines = [line(item, 1, PRICES[item]) for item in items]
    return {"id": str(id), "at": at.isoformat(), "lines": lines, "revision": revision}


def journeys(dice, sales):
    """Each step, with the sales and the refunds that it tells of."""
    steps = []
    for road in dice.choices(
        ["till", "cashier", "timed", "dated", "undated"], k=dice.randint(2, 5)
    ):
        some, with_refunds = a_stretch(dice, sales), dice.random() < 0.7
        refunded = [sale for sale in some if sale.refunded and with_refunds]
        if road == "till":
            sent = [upload(s.number, s.at, s.items) for s in some]
            steps.append((road, sent, some, []))
            revised = [upload(s.number, s.at, s.items[1:], revision=1) for s in refunded]
            steps += [(road, revised, refunded, refunded)] * bool(refunded)
        elif road == "cashier":
            steps.append((road, [upload(s.page_id, s.keyed_at, s.items) for s in some], some, []))
        else:
            steps.append(("export", export(some, road, with_refunds), some, refunded))
    return dice.sample(steps, len(steps))


def takings(steps):
    sold = {sale for _, _, some, _ in steps for sale in some}
    refunded = {sale for _, _, _, some in steps for sale in some}
    paid = sum(PRICES[item] for sale in sold for item in sale.items)
    return len(sold), paid - sum(PRICES[sale.refunded] for sale in refunded)


def send(steps, office, appliance):
    for road, content, _, _ in steps:
        if road == "export":
            office.import_orders(content)
        else:
            statuses = appliance.device("board", road).upload("orders", *content)
            assert set(statuses) <= {"stored", "duplicate"}


def decide_truly(office, sales, steps):
    """As a manager who knows what happened. Guests with the same basket cannot be told apart."""
    told = {sale for _, _, some, _ in steps for sale in some}
    by_id = {id: sale for sale in sales for id in (str(sale.number), sale.page_id)}

    def basket(order):
        return sorted(by_id[order.id.partition("~")[0]].items), order.is_refund

    while waiting := office.rows("SELECT serial FROM order_copies WHERE doubt NOT NULL"):
        with office.db.read() as tx:
            one, counted = (
                held.by_serial(tx, waiting[0][0]).copy,
                list(orders.between(tx, None, None)),
            )
        stored = sum(basket(order) == basket(one.order) for order in counted)
        is_missing = stored < sum((sorted(s.items), False) == basket(one.order) for s in told)
        same = Decision.REPLACE if one.revision else Decision.KEEP
        assert decide(office.db, [one.serial], Decision.ADD if is_missing else same, "owner")


def forget_everything(office):
    with office.db.write() as tx:
        for table in ("order_copies", "reductions", "orders", "imports"):
            tx.execute(f"DELETE FROM {table}")


def check(office, manager, sales, steps, seed):
    """Gives whether nothing was held back."""
    status, (sold, revenue) = manager.get("/v1/status"), takings(steps)
    waiting = status["held"]["count"]
    assert sold - waiting <= status["orders"]["count"] <= sold, seed
    decide_truly(office, sales, steps)
    assert manager.totals("orders") == (sold, revenue), seed
    return not waiting


def days(office, first):
    for seed in range(first, first + SEEDS):
        forget_everything(office)
        dice = random.Random(seed)
        sales = a_day(dice)
        yield seed, dice, sales, journeys(dice, sales)


@pytest.fixture
def appliance(appliance):
    """Learning from each of thousands of commits would only slow these tests."""
    appliance.runtime.stop()
    return appliance


def test_the_totals_are_right_or_the_difference_is_held_back(appliance, manager, stocked):
    clear = 0
    for seed, _, sales, steps in days(stocked, 0):
        send(steps, stocked, appliance)
        clear += check(stocked, manager, sales, steps, seed)
    assert clear > SEEDS / 2  # holding everything back would be no answer


def test_so_they_are_when_uploads_arrive_in_the_middle_of_an_import(
    appliance, manager, stocked, between_batches
):
    for seed, dice, sales, steps in days(stocked, 10_000):
        uploads = [step for step in steps if step[0] != "export"]
        moments = sorted(dice.choices(range(1, 20), k=len(uploads)))

        def upload_what_is_due(batch, uploads=uploads, moments=moments):
            while moments and moments[0] <= batch:
                del moments[0]
                send([uploads.pop(0)], stocked, appliance)

        between_batches(upload_what_is_due)
        send([step for step in steps if step[0] == "export"], stocked, appliance)
        upload_what_is_due(20)
        check(stocked, manager, sales, steps, seed)


def test_an_undone_import_leaves_what_the_other_roads_brought(appliance, manager, stocked):
    for seed, dice, sales, steps in days(stocked, 20_000):
        send(steps, stocked, appliance)
        files = list(dict.fromkeys(content for road, content, *_ in steps if road == "export"))
        if files:
            undone = dice.randrange(len(files))
            id = stocked.rows("SELECT id FROM imports ORDER BY id")[undone][0]
            undo_import(stocked.db, id, who="owner")
            steps = [step for step in steps if step[1] != files[undone]]
        check(stocked, manager, sales, steps, seed)
