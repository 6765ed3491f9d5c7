import random
import re
from datetime import datetime, timedelta
from statistics import fmean

import pytest

from benchmarks.dining_room import invented_menu
from benchmarks.ordering_http import shares_of_gain
from edge.core.errors import BadInput
from edge.core.settings import now
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World
from tests.support import MAINS, MENU, eventually, line, session

COSTED = """Category,Name,Price,Cost
Mains,Burger,12.00,3.00
Mains,Wrap,8.00,4.00
Mains,Salad,7.00,3.50
Mains,Steak,25.00,24.00
Mains,Soup,5.00,
"""


@pytest.fixture(autouse=True)
def noon(monkeypatch):
    moment = now().replace(month=1, day=5, hour=12)
    monkeypatch.setattr("edge.core.clock.now", lambda: moment)


@pytest.fixture(autouse=True)
def choice_arm(noon, manager):
    manager.put("/v1/experiments/menu", arms={"choice": 1})


def seat(tablet, count, prefix="s", **more):
    """Parties that like all mains alike, and mostly pick from the top."""
    dice, records = random.Random(prefix), []
    for number in range(count):
        id, shown = tablet.poll(f"{prefix}{number}")
        mains = [item for item in shown["mains"] if item not in more.get("hidden", ())]
        picks = dice.choices(mains, [0.5**place for place in range(len(mains))], k=2)
        records.append(session(f"{prefix}{number}", id, list(map(line, picks)), **more))
    assert tablet.upload("sessions", *records) == ["stored"] * count
    return records


def placed(manager, query=""):
    dishes = manager.get(f"/v1/placements{query}")["dishes"]
    return {d["item"]: d for d in dishes if d["category"] == "mains"}


def usual_order(tablet):
    orders = [tuple(tablet.poll(random.random())[1]["mains"]) for _ in range(15)]
    return list(max(orders, key=orders.count))


@pytest.mark.slow
def test_simulated_tablets_teach_a_real_server():
    shares = list(shares_of_gain(invented_menu(50, 8, 7), World(HABITS["edges"], 50), 500, 50))
    assert fmean(shares[-100:]) > 0.6


@pytest.mark.slow
def test_sessions_move_the_dearest_dish_up_and_the_manager_sees_why(tablet, manager):
    assert list(placed(manager)) == MAINS
    assert "while Maitre learns" in placed(manager)["steak"]["reason"]
    seat(tablet, 200)
    eventually(lambda: usual_order(tablet)[0] == "steak")
    steak = placed(manager)["steak"]
    assert (steak["position"], steak["owner_position"]) == (1, 4)
    assert re.match(r"Moved to a place that draws \d+% more .* GBP \S+ more than", steak["reason"])
    assert usual_order(tablet) == list(placed(manager))
    assert placed(manager, "?daypart=breakfast")["steak"]["position"] == 1
    manager.set_available("steak", False)
    assert (placed(manager)["steak"]["position"], usual_order(tablet)[0]) == (None, "burger")


@pytest.mark.slow
def test_a_restart_serves_the_standing_order_before_it_has_learned_again(
    tablet, manager, start, monkeypatch
):
    seat(tablet, 200)
    before = list(placed(manager))
    assert list(placed(start().device("manager"))) == before
    monkeypatch.setattr("edge.sequencing.choice_learner.ChoiceLearner.run", lambda _: None)
    assert start().device("tablet").poll("new")[1]["mains"] == before != MAINS


@pytest.mark.slow
def test_it_learns_from_other_arms_but_lends_correlation_only_its_shuffled_sessions(
    tablet, manager, stocked
):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    seat(tablet, 200, "a")
    manager.put("/v1/experiments/menu", arms={"choice": 1})
    assert placed(manager)["steak"]["position"] == 1
    seat(tablet, 400, "b")
    ((shuffled,),) = stocked.rows("SELECT sum(shuffled) FROM sequences")
    assert shuffled < 200
    assert manager.get("/v1/correlations")["sessions"] == 200 + shuffled


@pytest.mark.slow
def test_voided_sessions_are_unlearned(tablet, manager):
    records = seat(tablet, 100)
    assert manager.get("/v1/placements")["shuffled_share"] < 0.5
    tablet.upload("sessions", *(record | {"revision": 1, "abandoned": True} for record in records))
    assert manager.get("/v1/placements")["shuffled_share"] == 1


@pytest.mark.slow
def test_a_hidden_dish_is_not_taken_for_an_unloved_one(appliance, tablet):
    def share_of_appeal():
        appeal = appliance.choice_learner.plan().lineups[0].appeal
        return appeal[MAINS.index("steak")] / appeal.sum()

    seat(tablet, 200, "a")
    before = share_of_appeal()
    seat(tablet, 450, "b", hidden=["steak"])
    assert share_of_appeal() > 0.6 * before


def test_till_history_sets_the_starting_appeal(manager, stocked):
    sold = ["Wrap"] * 80 + ["Burger", "Salad", "Soup"] * 20 + ["Steak"] * 3
    random.Random(0).shuffle(sold)
    stocked.import_orders("Order,Item\n" + "".join(f"{n},{i}\n" for n, i in enumerate(sold)))
    openings = {
        item: dish["reason"].split(". ")[1].split()[0] for item, dish in placed(manager).items()
    }
    assert (openings["wrap"], openings["burger"], openings["steak"]) == ("Often", "It", "Seldom")


@pytest.mark.slow
def test_a_changed_menu_keeps_what_was_learned_and_tries_the_new_dish(
    appliance, tablet, manager, stocked
):
    seat(tablet, 200)
    stocked.import_menu(MENU.replace("Mains,Wrap", "Extras,Wrap") + "Mains,Pie,4.00\n")
    appliance.snapshots.refresh()
    assert set(tablet.poll("next")[1]["mains"]) == {"burger", "salad", "steak", "soup", "pie"}
    mains = placed(manager)
    assert set(list(mains)[:2]) == {"steak", "pie"}
    assert mains["pie"]["reason"].startswith("New")


@pytest.mark.slow
def test_a_daily_special_does_not_upset_the_standing_order(
    tablet, manager, stocked, start, monkeypatch
):
    seat(tablet, 200)
    before = list(placed(manager))
    monkeypatch.setattr("edge.sequencing.choice_learner.ChoiceLearner.run", lambda _: None)
    stocked.import_menu(MENU.replace("Mains,Wrap", "Mains,Pie,4.00\nMains,Wrap"))
    assert start().device("tablet").poll("a")[1]["mains"] == [before[0], "pie", *before[1:]]
    stocked.import_menu(
        MENU.replace("Mains,Soup,5.00\n", "").replace("Price\n", "Price\nMains,Soup,5\n")
    )
    assert start().device("tablet").poll("b")[1]["mains"] == ["soup", *MAINS[:-1]]


@pytest.mark.slow
def test_margin_follows_costs_which_no_device_sees(appliance, tablet, manager, stocked):
    stocked.import_menu(COSTED)
    appliance.snapshots.refresh()
    manager.put("/v1/experiments/menu", arms={"choice": 1}, target="margin")
    seat(tablet, 200)
    mains = list(placed(manager))
    assert (mains[0], mains.index("steak") >= 3) == ("burger", True)
    lines = [line("burger", 2, price=1000), line("soup")]
    tablet.upload("sessions", session("x", tablet.poll("x")[0], lines))
    assert stocked.rows("SELECT margin FROM sessions WHERE id = 'x'") == [(2 * 700 + 250,)]
    (warning,) = manager.get("/v1/experiments/menu/verdict")["warnings"]
    assert warning.endswith("1 of 5.")
    offered = tablet.call("POST", "/v1/suggestions", {"order": "1", "basket": []})
    with pytest.raises(BadInput, match="needs a cost for at least half"):
        stocked.import_menu("Name,Price,Cost\nBurger,12.00,\n")
    assert "cost" not in f"{offered} {tablet.get('/v1/menu')}"


@pytest.mark.parametrize("arm", ["choice", "correlation"])
def test_the_limit_on_moves_binds_every_arm(tablet, manager, arm):
    manager.put("/v1/experiments/menu", arms={arm: 1}, max_move=1)
    orders = [tablet.poll(number)[1]["mains"] for number in range(40)]
    assert (
        max(abs(order.index(item) - MAINS.index(item)) for order in orders for item in order) == 1
    )


@pytest.mark.slow
def test_a_rotation_changes_the_aim_and_not_the_period(tablet, manager, monkeypatch):
    seat(tablet, 200)
    second = {"target": "tab_value", "goal": "minimise", "coefficient": "gamma"}
    rotation = {"hours": 2, "steps": [{"target": "tab_value"}, second]}
    manager.put("/v1/experiments/menu", arms={"choice": 1}, rotation=rotation)
    verdict = manager.get("/v1/experiments/menu/verdict")
    period, began = verdict["period"], datetime.fromisoformat(verdict["started_at"])
    for hours, coefficient, early in (
        (1, "spearman", True),
        (3, "gamma", False),
        (5, "spearman", True),
    ):
        monkeypatch.setattr("edge.core.clock.now", lambda h=hours: began + timedelta(hours=h))
        assert manager.get("/v1/correlations")["coefficient"] == coefficient
        assert (placed(manager)["steak"]["position"] <= 2) == early
        assert manager.get("/v1/experiments/menu/verdict")["period"] == period


@pytest.mark.slow
def test_one_party_with_a_quantity_of_100_does_not_lift_the_last_dish(tablet, manager):
    seat(tablet, 200)
    before = list(placed(manager))
    for id in ("slip", "same slip"):
        tablet.upload(
            "sessions", session(id, tablet.poll(id)[0], [line(before[-1], 100)], covers=4)
        )
        assert placed(manager)[before[-1]]["position"] >= len(before) - 1
        assert "portions a pick" not in placed(manager)[before[-1]]["reason"]


@pytest.mark.slow
def test_a_long_window_is_fitted_after_several_sessions_or_when_the_manager_looks(
    appliance, tablet
):
    seat(tablet, 80)
    learner = appliance.choice_learner
    before = learner.plan()
    seat(tablet, 1, "a")
    assert learner.plan(may_lag=True) is before
    assert (seen := learner.plan()) is not before
    seat(tablet, 3, "b")
    assert learner.plan(may_lag=True) is not seen
