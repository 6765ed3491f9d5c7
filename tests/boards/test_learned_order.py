"""A board shows the owner's order unless told otherwise, and then changes only between dayparts."""

from dataclasses import replace

import pytest

from edge.sequencing.choice_learner import ChoiceLearner
from tests.sequencing.test_choice_in_service import placed, seat
from tests.support import MAINS, set_clock


@pytest.fixture
def learn(monkeypatch):
    """Says what the learner has found for the mains. It needs hundreds of sessions to move one."""
    real, found = ChoiceLearner.plan, list(MAINS)

    def plan(self, *arguments):
        own = real(self, *arguments)
        ranking = own.ranking.copy()
        ranking[: len(found)] = [own.menu.listings_of[id][0] for id in found]
        return replace(own, ranking=ranking)

    def learn(order):
        found[:] = order

    monkeypatch.setattr(ChoiceLearner, "plan", plan)
    set_clock(monkeypatch, "2027-01-05T22:10Z")
    return learn


def mains(appliance):
    appliance.runtime.run_until_idle()
    view = appliance.device("board").get("/v1/board")
    return [row["prices"][0]["id"] for row in view["categories"][0]["rows"]]


def choose_learned(appliance):
    appliance.device("manager").patch("/v1/board/settings", order="learned")


def test_the_order_holds_past_midnight_and_a_restart_until_the_next_daypart(
    learn, stocked, start, monkeypatch
):
    learn(first := MAINS[::-1])
    appliance = start()
    assert mains(appliance) == MAINS
    choose_learned(appliance)
    assert mains(appliance) == first
    learn(second := sorted(MAINS))
    set_clock(monkeypatch, "2027-01-06T04:59Z")
    assert mains(appliance) == first
    appliance = start()
    assert mains(appliance) == first
    set_clock(monkeypatch, "2027-01-06T05:00Z")
    assert mains(appliance) == second
    learn(first)
    set_clock(monkeypatch, "2027-01-07T05:30Z")  # switched off until the same daypart
    assert mains(start()) == first
    assert stocked.rows("SELECT * FROM sequences") == []


@pytest.mark.slow
def test_what_tablets_teach_reaches_the_board_only_with_the_next_daypart(
    stocked, start, monkeypatch
):
    set_clock(monkeypatch, "2027-01-05T12:00Z")
    choose_learned(appliance := start())
    manager = appliance.device("manager")
    manager.put("/v1/experiments/menu", arms={"choice": 1})
    assert mains(appliance) == MAINS
    seat(appliance.device("tablet"), 200)
    assert next(iter(placed(manager))) == "steak"
    assert mains(appliance) == MAINS
    logged = stocked.rows("SELECT * FROM sequences")
    set_clock(monkeypatch, "2027-01-05T16:00Z")
    assert mains(appliance)[0] == "steak"
    assert mains(appliance) == list(placed(manager))
    assert stocked.rows("SELECT * FROM sequences") == logged != []


def test_the_owners_rules_and_edits_act_on_the_learned_order_at_once(learn, stocked, start):
    learn(MAINS[::-1])
    choose_learned(appliance := start())
    manager = appliance.device("manager")
    assert mains(appliance) == MAINS[::-1]
    manager.patch("/v1/rules/items/burger", pin={"position": 2})
    manager.call("POST", "/v1/items", {"name": "Pie", "category": "Mains", "price": 500})
    manager.patch("/v1/categories/mains", name="Plates")
    assert mains(appliance) == ["soup", "burger", "steak", "salad", "wrap", "pie"]
    owners = ["wrap", "burger", "salad", "steak", "soup", "pie"]
    manager.patch("/v1/rules", owners_order=True)
    assert mains(appliance) == owners
    manager.patch("/v1/rules", owners_order=False)
    manager.patch("/v1/rules/categories/plates", fixed=True)
    assert mains(appliance) == owners
