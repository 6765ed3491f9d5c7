"""From stored records to what the API, the console and the report say before anything is proven."""

import random
from datetime import timedelta

import pytest

from edge.core.settings import now
from tests.reports.test_headlines import headlines, reported, said_alike
from tests.reports.test_verdicts import verdict
from tests.support import eventually, line, order, session


def till_export(dated=True):
    dice = random.Random(0)
    rows = (
        f"{n},{item}" + f",2026-03-{1 + n // 40:02} 12:{n % 40:02}" * dated
        for n in range(400)
        for item in dice.choices(["Burger", "Soup", "Cola"], k=dice.randint(1, 4))
    )
    return "\n".join(["Order,Item" + ",Date" * dated, *rows])


@pytest.fixture(autouse=True)
def two_board_arms(manager):
    manager.put("/v1/experiments/board", arms={"none": 1, "popular": 1})


def test_with_nothing_to_go_by_no_wait_is_promised(manager):
    for surface in ("menu", "board"):
        found, arms = verdict(manager, surface)
        assert "There is nothing yet to say how long" in found["headline"]["reason"]
        assert [found["outlook"], *{arm["forecast"] for arm in arms.values()}] == [None, None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dated", "basis"),
    [(True, "as if they were 40 tables a day"), (False, "That assumes 100 tables a day")],
)
def test_imported_orders_say_how_long_the_wait_is(manager, stocked, dated, basis):
    stocked.import_orders(till_export(dated))
    choice = verdict(manager)[1]["choice"]
    assert 1 < choice["mix_forecast"]["days"] < choice["forecast"]["days"]
    reason = said_alike(manager, stocked)["reason"]
    assert f"dearer dishes should take about {choice['mix_forecast']['days']} days" in reason
    assert basis in reason
    board = verdict(manager, "board")[0]["arms"][-1]
    assert (board["forecast"]["percent"], board["mix_forecast"]) == (5, None)
    for target, can_tell in (("duration", False), ("tab_value", True)):
        manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1}, target=target)
        assert bool(verdict(manager)[1]["choice"]["forecast"]) == can_tell


@pytest.mark.slow
def test_the_mix_is_told_alike_everywhere_and_outlasts_its_menu(tablet, manager, owner, stocked):
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1})
    dice, ids = random.Random(0), [tablet.poll(str(n))[0] for n in range(300)]
    arms, records = dict(stocked.rows("SELECT id, arm FROM sequences")), []
    for number, id in enumerate(ids):
        is_choice = arms[id] == "choice"
        dish = line("burger", 1, price=1200) if is_choice else line("soup", 1, price=600)
        lines = [dish, line("cola", dice.choice([1, 1, 99]), price=400)]
        at = (now() - timedelta(days=number % 10)).replace(hour=12).isoformat()
        records.append(session(str(number), id, lines, started_at=at))
    assert set(tablet.upload("sessions", *records)) == {"stored"}
    found, judged = verdict(manager)
    choice = judged["choice"]
    assert choice["mix"]["difference"]["estimate"] == pytest.approx(600)
    assert (choice["mix"].keys(), judged["owner"]["mix"]) == (choice["lift"].keys(), None)
    assert choice["mix_summary"] in reported(stocked)

    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 2})
    assert "That goes by earlier trade, of about 30 tables a day." in headlines(owner)
    stocked.import_menu("Category,Item,Price\nMains,Pie,9\n")
    assert verdict(manager, query=f"?period={found['period']}")[1]["choice"]["mix"] == choice["mix"]


@pytest.mark.slow
def test_a_car_is_adjusted_only_by_the_basket_of_its_first_ask(board, manager, owner, stocked):
    dice, records = random.Random(0), []
    for number in range(200):
        burgers = dice.randint(1, 6)
        source, _ = board.suggest(*["burger"] * burgers, order=str(number))
        added = ["cola"] * (source != "none")
        board.suggest(*["burger"] * burgers, *added, order=str(number))
        lines = [line("burger", burgers), *map(line, added)]
        records.append({"id": str(number), "lines": lines})
    board.upload("orders", *records)
    found, arms = verdict(manager, "board")
    cola = dict(stocked.rows("SELECT id, price FROM items"))["cola"]
    assert arms["popular"]["lift"]["difference"]["estimate"] == pytest.approx(cola, rel=0.1)
    assert (found["winner"], arms["popular"]["mix"]) == ("popular", None)
    assert [arm["attach_rates"]["main"] for arm in arms.values()] == [1, 1]
    assert [sum(arm["attach_rates"].values()) for arm in arms.values()] == [1, 2]
    assert "Cars that leave with" in owner.http.get("/console/earnings").text


def test_a_meal_attaches_its_parts_and_orders_forecast_a_margin(board, manager, office):
    office.import_menu(
        "Category,Name,Price,Cost,Parts\nMeals,Burger meal,13,4,Burger + Cola\n"
        "Mains,Burger,12,3,\nMains,Soup,5,3,\nDrinks,Cola,4,1,\n"
    )
    office.import_orders(till_export())
    eventually(lambda: "burger-meal" in str(manager.get("/v1/menu")))
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1}, target="margin")
    reason = verdict(manager)[0]["headline"]["reason"]
    assert "choose dishes with more margin should take about" in reason

    manager.put("/v1/experiments/board", arms={"none": 1})
    for number in range(30):
        board.suggest("burger", order=str(number))
    sold = (order(str(n), ["burger" if n % 3 else "burger-meal"]) for n in range(30))
    board.upload("orders", *sold)
    assert verdict(manager, "board")[1]["none"]["attach_rates"] == {"main": 1, "drink": 1 / 3}
