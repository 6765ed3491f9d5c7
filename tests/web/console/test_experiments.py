"""The Experiments and Dish order pages."""

import re

import pytest

from edge.core.settings import now
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import Stop
from tests.support import line, session, set_clock, words_in
from tests.web.console.forms import Form

BREAKFASTS = "Category,Name,Price\nMains,Burger,12\nMains,Wrap,8\nEarly,Eggs,6\nEarly,Toast,3\n"


def form(owner, surface="menu"):
    return Form(owner, "/console/experiments", f"/console/experiments/{surface}")


def period(manager, surface="menu"):
    return manager.get(f"/v1/experiments/{surface}/verdict")["period"]


@pytest.mark.parametrize(
    ("surface", "arms"),
    [("menu", ("owner", "correlation", "choice")), ("board", ("none", "counts", "model"))],
)
def test_shares_that_the_form_rounds_start_no_period(owner, manager, surface, arms):
    manager.put(f"/v1/experiments/{surface}", arms=dict(zip(arms, (1, 2, 4), strict=True)))
    before = period(manager, surface)
    said = words_in(form(owner, surface).send())
    assert (period(manager, surface), "Nothing was changed" in said) == (before, True)


def test_a_stale_form_changes_only_what_its_user_changed(owner, manager):
    stale = form(owner)
    rotation = {"hours": 2, "steps": [{"target": "feedback"}]}
    theirs = manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 6}, rotation=rotation)
    stale.send(max_move="3")
    assert manager.get("/v1/experiments/menu") == theirs | {"max_move": 3}


def test_two_changes_to_the_shares_are_put_to_the_user(owner, manager):
    stale = form(owner, "board")
    theirs = manager.put("/v1/experiments/board", arms={"none": 1, "counts": 1})
    said = words_in(stale.send(none="10", model="90"))
    assert manager.get("/v1/experiments/board") == theirs
    assert "No suggestions 50%, Often bought together 50%" in said


def test_only_a_form_that_showed_a_stop_gives_the_arm_another_try(appliance, owner, manager):
    stale, before = form(owner), period(manager)
    with appliance.config.change() as tx:
        experiments_sql.stop(tx, before, "choice", Stop(now(), "tab value -30%"))
    stale.send()
    assert period(manager) == before
    assert "gets another try" in words_in(form(owner).send())
    assert period(manager) > before


def test_experiments_says_that_the_owners_switch_is_on(owner):
    assert "Every table gets your own order" not in owner.text("/console/experiments")
    owner.submit("/console/order", owners_order="true")
    assert "Every table gets your own order" in owner.text("/console/experiments")


@pytest.mark.parametrize("time", ["05:30", "19:00"])
def test_dish_order_has_each_category_in_the_daypart_of_its_hours(office, start, monkeypatch, time):
    set_clock(monkeypatch, f"2026-01-05T{time}+00:00")
    office.import_menu(BREAKFASTS)
    owner, manager = (appliance := start()).person("manager"), appliance.device("manager")
    manager.patch("/v1/rules/categories/early", hours=["Sat,Sun 07:00-11:00"])
    manager.set_available("wrap", False)
    breakfast, dinner = (owner.text(f"/console/order?daypart={d}") for d in ("breakfast", "dinner"))
    assert "Early Position Your order Learned order 1 Eggs Eggs" in breakfast
    assert re.search("Early Not on sale at this time of day: Eggs ?, Toast", dinner)
    assert "Wrap (sold out)" in dinner
    placed = manager.get("/v1/placements?daypart=breakfast")["dishes"]
    assert [dish["position"] for dish in placed] == [1, None, 1, 2]


def test_dish_order_shows_the_correlation_arms_order_to_those_who_use_it(owner, tablet, manager):
    manager.put("/v1/experiments/menu", arms={"owner": 30, "correlation": 70})
    said = owner.text("/console/order")
    assert "No table gets" not in said
    assert "70% of tables get a learned order: \u201cLearned by correlation\u201d" in said

    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    polls = {str(number): tablet.poll(number) for number in range(60)}
    tabs = {id: 5000 - 900 * shown["mains"].index("soup") for id, (_, shown) in polls.items()}
    tablet.upload("sessions", *(session(n, polls[n][0], [line("wrap", 1, tabs[n])]) for n in tabs))
    assert "1 Burger Soup up 4 Showing it earlier has gone" in owner.text("/console/order")


def test_a_limit_of_nothing_is_not_passed_off_as_learning(owner, manager):
    manager.put("/v1/experiments/menu", arms={"choice": 1}, max_move=0)
    said = owner.text("/console/order")
    assert ("Maitre learns" in said, said.count("by your limit on moves")) == (False, 8)


@pytest.mark.parametrize("page", ["experiments", "earnings"])
def test_an_existing_restaurant_is_offered_the_uplift_arm_once(owner, manager, page):
    manager.put("/v1/experiments/board", arms={"none": 1, "model": 4}, variety=True)
    before = period(manager, "board")
    assert "starts a new period" in owner.text(f"/console/{page}")
    offer = Form(owner, f"/console/{page}", "/console/experiments/uplift")
    assert "Switch to these" not in words_in(offer.send())
    settings = manager.get("/v1/experiments/board")
    assert (settings["arms"], settings["variety"]) == ({"none": 0.2, "uplift": 0.8}, True)
    assert period(manager, "board") > before

    form(owner, "board").send(none="50", uplift="50")
    offer.send()
    assert manager.get("/v1/experiments/board")["arms"] == {"none": 0.5, "uplift": 0.5}
