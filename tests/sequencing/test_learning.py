import random

import pytest
from scipy import stats

from edge.experiments.model.targets import Coefficient
from edge.sequencing import correlation_learner
from tests.support import MENU, eventually, line, session


@pytest.fixture(autouse=True)
def correlation_arm(manager):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})


def seat(tablet, count, prefix="s", **more):
    """Parties that spend more the earlier they see the steak. Gives what each saw and spent."""
    dice, seen, records = random.Random(prefix), [], []
    for number in range(count):
        id, shown = tablet.poll(f"{prefix}{number}")
        tab = 6000 - 1000 * shown["mains"].index("steak") + dice.randrange(0, 900, 300)
        records.append(session(f"{prefix}{number}", id, [line("steak", price=tab)], **more))
        seen.append((shown, tab))
    assert tablet.upload("sessions", *records) == ["stored"] * count
    return seen, records


def figures(manager, query=""):
    answer = manager.get(f"/v1/correlations?{query}")
    return answer["sessions"], {(d["category"], d["item"]): d for d in answer["dishes"]}


def test_each_coefficient_and_goal_moves_the_dish_that_matters(tablet, manager):
    seat(tablet, 80)
    eventually(
        lambda: all(tablet.poll(random.random())[1]["mains"][0] == "steak" for _ in range(9))
    )
    for coefficient in Coefficient:
        for goal, place in (("minimise", -1), ("maximise", 0)):
            manager.put(
                "/v1/experiments/menu", arms={"correlation": 1}, coefficient=coefficient, goal=goal
            )
            assert tablet.poll(f"{coefficient}-{goal}")[1]["mains"][place] == "steak"


def test_figures_match_scipy_as_dishes_come_and_go_and_after_a_restart(
    appliance, tablet, manager, stocked, start
):
    seen = seat(tablet, 15, "a")[0]
    manager.set_available("wrap", False)
    seen += seat(tablet, 15, "b")[0]
    manager.set_available("wrap", True)
    for name, menu in (("c", MENU.replace("Soup", "Pie")), ("d", MENU + "Extras,Salad,7\n")):
        stocked.import_menu(menu)
        appliance.snapshots.refresh()
        seen += seat(tablet, 15, name)[0]
    sessions, dishes = figures(manager, "target=tab_value&coefficient=kendall")
    assert (sessions, len(dishes)) == (60, 9)
    for (category, item), found in dishes.items():
        pairs = [(s[category].index(item), tab) for s, tab in seen if item in s[category]]
        expected = stats.kendalltau(*zip(*pairs, strict=True)).statistic
        assert found["sessions"] == len(pairs)
        assert found["value"] == (
            None if expected != expected else pytest.approx(expected, abs=1e-9)
        )
    assert figures(start().device("manager"), "coefficient=kendall") == (sessions, dishes)


def test_only_this_arms_own_served_sessions_count(appliance, tablet, manager):
    other = appliance.device("tablet", "other")
    id, _ = tablet.poll("1")
    offline, borrowed, made_up = session("2"), session("3", id), session("4", "made-up")
    results = tablet.results("sessions", offline, borrowed, made_up)
    results += other.results("sessions", session("1", id))
    assert [("reason" in r, r["status"]) for r in results] == [(False, "stored")] + [
        (True, "stored")
    ] * 3
    seat(tablet, 2, "left", abandoned=True)
    manager.put("/v1/experiments/menu", arms={"owner": 1})
    seat(tablet, 3, "owner")
    sessions, dishes = figures(manager)
    assert (sessions, {dish["value"] for dish in dishes.values()}) == (0, {None})
    assert manager.totals("sessions")[0] == 7


def test_hidden_dishes_and_missing_stars_are_left_out(tablet, manager):
    seat(tablet, 3, "a", hidden=["wrap"], feedback={"food": 5, "menu": 2})
    seat(tablet, 2, "b", feedback={})
    sessions, dishes = figures(manager)
    assert (sessions, dishes["mains", "wrap"]["sessions"], dishes["mains", "soup"]["sessions"]) == (
        5,
        2,
        5,
    )
    assert figures(manager, "target=feedback")[0] == 3


def test_a_revision_replaces_what_was_learned(tablet, manager, start):
    _, (first, second, *_) = seat(tablet, 12)
    before = figures(manager, "coefficient=pearson")
    tablet.upload("sessions", first | {"revision": 1, "lines": [], "sequence_id": None})
    refunded = figures(manager, "coefficient=pearson")
    assert refunded[0] == 12
    assert refunded != before
    tablet.upload("sessions", second | {"revision": 1, "abandoned": True})
    voided = figures(manager)
    assert voided[0] == 11
    assert figures(start().device("manager")) == voided


def test_a_restart_reads_no_more_than_the_window(tablet, start, monkeypatch):
    seat(tablet, 12)
    monkeypatch.setattr(correlation_learner, "WINDOW_SESSIONS", 5)
    assert figures(start().device("manager"))[0] == 5


def test_a_menu_with_new_ids_and_categories_keeps_learning_rules_and_guests(
    appliance, tablet, manager, stocked
):
    seat(tablet, 12)
    manager.set_available("cola", False)
    before = [dish["value"] for dish in figures(manager)[1].values()]
    header, *rows = MENU.replace("Mains", "Main courses").splitlines()
    stocked.import_menu("\n".join([f"SKU,{header}", *(f"S{n},{r}" for n, r in enumerate(rows))]))
    appliance.snapshots.refresh()
    assert [dish["value"] for dish in figures(manager)[1].values()] == before
    assert stocked.rows("SELECT DISTINCT item FROM session_lines") == [("S3",)]
    id, shown = tablet.poll("s0")
    assert (id, shown["extras"]) == (None, ["S5", "S7"])
