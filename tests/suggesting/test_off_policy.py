"""Estimating another policy from the log. The cars here are invented, and the truth is exact."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from edge.cli.evaluate import evaluate
from edge.core.errors import BadInput
from edge.impressions.model import Exposure, Impression
from edge.impressions.sql import exposures
from edge.menu.model.menu import Category, CategoryRole, Item, Menu
from edge.menu.model.rules import ItemEdit
from edge.menu.service import Editor
from edge.sales.model.records import Line, Order
from edge.sales.sql import orders
from edge.sales.sql.sales import Arrival
from edge.suggesting.model.off_policy.estimate import estimated
from edge.suggesting.model.off_policy.visits import Look, Offer, Table, Visit

PRICES = {"burger": 800, "cola": 200, "shake": 500, "pie": 300}
ROLES = {"main": ["burger"], "drink": ["cola", "shake"], "dessert": ["pie"]}
MENU = Menu(
    1,
    tuple(
        Category(role, role, tuple(Item(id, id, PRICES[id]) for id in ids), role=CategoryRole(role))
        for role, ids in ROLES.items()
    ),
)
# Half of the cars want a cola. A shake takes its place, and showing cola sells none.
TAKEN = {"shake": 0.3, "pie": 0.2, "cola": 0}
TRUTH = {"shake": 0.3 * (500 - 100), "pie": 0.2 * 300, "cola": 0}
DRAWN = {"pie": 0.6, "shake": 0.3, "cola": 0.1}


def cars(count, drawn=DRAWN):
    """What each is shown with its burger, if anything, and its order."""
    dice = random.Random(0)
    for number in range(count):
        shown = dice.choices(list(drawn), list(drawn.values())) if number % 3 else []
        order = ["burger", *(item for item in shown if dice.random() < TAKEN[item])]
        yield shown, (*order, *["cola"] * ("shake" not in order and dice.random() < 0.5))


def estimate(pick, count=6_000, drawn=DRAWN, picks=()):
    visits = []
    for shown, order in cars(count, drawn):
        offers = {item: Offer(drawn[item]) for item in shown}
        looks = [Look(order[:1], order[:2], offers, (pick, *picks))]
        looks += [Look(order[:n], order[: n + 1], {}, ()) for n in range(2, len(order) + 1)]
        visits.append(Visit(looks, {item: PRICES[item] for item in order}, not shown))
    return estimated(Table.of(visits, MENU))


@pytest.mark.slow
def test_a_pick_earns_what_it_adds_and_not_what_sells_anyway_or_is_displaced():
    found = estimate("shake")
    assert found.policy.low < TRUTH["shake"] < found.policy.high
    assert found.policy.estimate == pytest.approx(TRUTH["shake"], rel=0.1)
    logged = sum(DRAWN[item] * TRUTH[item] for item in DRAWN)
    assert found.logged.low < logged < found.logged.high
    assert (found.difference.low > 0, found.is_doubtful) == (True, False)
    assert found.support.effective == found.support.explored
    cola = estimate("cola").policy
    assert -25 < cola.low < 0 < cola.high < 25


@pytest.mark.slow
def test_a_policy_that_repeats_itself_is_not_paid_as_if_each_offer_were_fresh():
    """A pie sells to three in ten at the first try, and to one in ten at the second."""
    dice, visits = random.Random(0), []
    for number in range(9_000):
        basket, looks, rate = (), [], 0.3
        for wanted in ("burger", "shake"):
            basket += (wanted,)
            is_open = "pie" not in basket
            shown = {"pie": Offer(0.3)} if number % 9 and is_open and dice.random() < 0.3 else {}
            then = (*basket, *(item for item in shown if dice.random() < rate))
            looks.append(Look(basket, then, shown, ("pie",) * is_open))
            basket, rate = then, 0.1 if shown else rate
        visits.append(Visit(looks, {item: PRICES[item] for item in basket}, number % 9 == 0))
    found = estimated(Table.of(visits, MENU)).policy
    assert found.low < 300 * (0.3 + 0.7 * 0.1) < found.high
    assert found.estimate < 300 * (0.3 + 0.7 * 0.2)


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        ({"count": 200}, "the log has 133 and 67"),
        ({"count": 330}, "an effective sample of .., and it needs 100"),
        ({"count": 900, "drawn": {"pie": 0.6, "shake": 0.4}, "picks": ["cola"]}, "only about .*%"),
    ],
)
def test_a_log_that_cannot_support_the_policy_is_refused(asked, why):
    with pytest.raises(BadInput, match=why):
        estimate("shake", **asked)


@pytest.mark.slow
def test_the_command_joins_the_log_to_the_orders_and_replays_the_policy(office):
    office.import_menu(
        "Category,Name,Price\nMains,Burger,8\nDrinks,Cola,2\nDrinks,Shake,5\nDesserts,Pie,3\n"
    )
    with office.db.write() as tx:
        for number, (shown, sold) in enumerate(cars(1_500)):
            at = datetime(2026, 3, 2, 12, tzinfo=UTC) + timedelta(seconds=number)
            car = Exposure(str(number), at.date(), 1, arm := "uplift" if shown else "none", None)
            chances = tuple(DRAWN[item] for item in shown)
            exposures.save(tx, Impression(car, sold[:1], tuple(shown), arm, chances), at)
            if not shown and sold[1:]:
                exposures.save(tx, Impression(car, sold, (), arm), at)
            lines = tuple(Line(item, 1, PRICES[item]) for item in sold)
            order = Order(id=car.number, lines=lines, at=at, business_day=at.date())
            orders.put(tx, order, Arrival(at))
        for name in ("cola", "pie"):  # which leaves best sellers only the shake
            Editor(tx, "owner", at).edit_item(name, ItemEdit(never_suggest=True))

    def run(*options):
        arguments = ["--policy", "popular", *options, "--data", office.folder]
        return CliRunner().invoke(evaluate, arguments, catch_exceptions=False).output

    assert "From 1,000 cars of `uplift` and 500 of `none`" in run()
    policy = json.loads(run("--json"))["policy"]
    assert 40 < policy["low"] < TRUTH["shake"] < policy["high"]
    assert "takes no --with" in run("--with", office.folder)
    with pytest.raises(BadInput, match="the log has 0 and 0"):
        run("--from", "2026-03-03")
