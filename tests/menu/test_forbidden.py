"""No mix of rules, arm and fallback serves a forbidden item.

What is allowed is worked out here from the sample menu's own facts, and not by the code under test.
"""

from datetime import datetime, timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge import sample
from edge.experiments.model.arms import BoardArm, MenuArm, RankBy
from edge.menu.model.rules import MenuRules
from edge.menu.sql import menus
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.inference import Model
from tests.support import order, set_clock

EXTRA = """\
Sides,Fries (Large),3.90,,none
Plates,Cola,2.40,,none
Meals,Burger Meal,11.00,Cheeseburger + Fries or Slaw + Cola,
Meals,Snack Box,5.00,Fries + Brownie,
"""
PARTS = {
    "burger-meal": [["cheeseburger"], ["fries", "slaw"], ["cola"]],
    "snack-box": [["fries"], ["brownie"]],
}
ALLERGENS = {
    **dict.fromkeys(["fries", "fries-large", "cola", "lemonade", "hash-browns"], "none"),
    **{"cheeseburger": "milk", "slaw": "egg", "brownie": "peanut", "vanilla-shake": "milk"},
}
ITEMS = [*ALLERGENS, *PARTS, "classic-burger", "flat-white"]
CATEGORIES = ["burgers", "plates", "sides", "drinks", "meals"]
# Each with whether it is open at a local time.
HOURS = {
    "06:00-11:00": lambda at: 6 <= at.hour < 11,
    "Fri 22:00-02:00": lambda at: (at.weekday(), at.hour) in ((4, 22), (4, 23), (5, 0), (5, 1)),
    "Sat,Sun": lambda at: at.weekday() >= 5,
}
NUMBERS = map(str, count(1000))


def some(of, most=3):
    return st.sets(st.sampled_from(of), max_size=most)


def hours_for(subjects):
    return st.dictionaries(st.sampled_from(subjects), st.sampled_from(list(HOURS)), max_size=2)


def with_sizes(items):
    return {*items, *(["fries-large"] if "fries" in items else [])}


def is_safe(item, excluded):
    contents = [ALLERGENS.get(part) for choice in PARTS.get(item, [[item]]) for part in choice]
    return not excluded or all(one and one not in excluded for one in contents)


@pytest.fixture
def restaurant(heron, start):
    header, *rows = (",".join(row.split(",")[:3]) for row in sample.MENU.read_text().splitlines())
    ids = (row.split(",")[1].lower().replace(" ", "-") for row in rows)
    listed = (f"{row},,{ALLERGENS.get(id, '')}\n" for row, id in zip(rows, ids, strict=True))
    heron.import_menu(f"{header},Parts,Allergens\n{''.join(listed)}{EXTRA}")
    appliance = start()
    manager = appliance.device("manager")
    # So that every source wants the very items that the rules are about.
    manager.upload("orders", *(order(str(number), ITEMS) for number in range(30)))
    appliance.runtime.run_until_idle()
    assert manager.suggest()[0] == "model"
    appliance.runtime.stop()  # so that the rules must hold over whatever was learned before them
    return appliance, manager


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    sold_out=some(ITEMS),
    item_hours=hours_for(ITEMS),
    category_hours=hours_for(CATEGORIES),
    quiet_items=some(ITEMS),
    quiet_categories=some(CATEGORIES, 2),
    pins=some(ITEMS, 4),
    fixed=some(CATEGORIES),
    owners_order=st.booleans(),
    excluded=some(["milk", "egg", "peanut"], 2),
    basket=some(ITEMS),
    hour=st.integers(0, 71),
    arms=st.tuples(*map(st.sampled_from, (MenuArm, BoardArm, [RankBy.LIKELIHOOD, RankBy.REVENUE]))),
    variety=st.booleans(),
    broken=some([Model, Counts]),
)
@pytest.mark.slow
def test_nothing_forbidden_is_ever_served(restaurant, **case):
    appliance, manager = restaurant
    at, number = datetime(2026, 1, 9) + timedelta(hours=case["hour"]), next(NUMBERS)
    excluded, basket = sorted(case["excluded"]), sorted(case["basket"])
    car = {"order": number, "basket": basket, "exclude": excluded}
    with pytest.MonkeyPatch.context() as patch:
        set_clock(patch, f"{at}+00:00")
        for source in case["broken"]:
            patch.setattr(source, "scores", lambda *_: 1 / 0)
        with appliance.config.change() as tx:
            menus.put_rules(tx, MenuRules())
        menu_arm, board_arm, rank_by = case["arms"]
        manager.put("/v1/experiments/menu", arms={menu_arm: 1})
        board = {"arms": {board_arm: 1}, "rank_by": rank_by, "variety": case["variety"]}
        manager.put("/v1/experiments/board", **board)
        everything = manager.poll(number)[1]  # this and the next fill the caches
        manager.put("/v1/lanes/1", **car)
        set_rules(manager, case)
        sequences = [
            manager.poll(n, exclude=",".join(excluded))[1] for n in (number, next(NUMBERS))
        ]
        lane = manager.get("/v1/lanes/1")["suggestions"]
        offers = [
            [item["id"] for item in lane["items"]],
            manager.suggest(*basket, order=number, exclude=excluded)[1],
        ]

    allowed = may_be_shown(everything, at, case)
    for sequence in sequences:
        assert {name: set(items) for name, items in sequence.items()} == allowed
    inside = {part for item in basket for choice in PARTS.get(item, []) for part in choice}
    quiet = {item for name in case["quiet_categories"] for item in everything[name]}
    eligible = set().union(*allowed.values()) - quiet
    eligible -= with_sizes({*case["quiet_items"], *basket, *inside})
    for offer in offers:
        assert set(offer) <= eligible
        assert len(offer) == (0 if board_arm is BoardArm.NONE else 3) or len(eligible) < 5


def set_rules(manager, case):
    for item in case["pins"]:
        manager.patch(f"/v1/rules/items/{item}", pin={"suggest": True})
    for item in case["sold_out"]:
        manager.set_available(item, False)
    for kind, one in (("items", "item"), ("categories", "category")):
        for id, hours in case[f"{one}_hours"].items():
            manager.patch(f"/v1/rules/{kind}/{id}", hours=[hours])
        for id in case[f"quiet_{kind}"]:
            manager.patch(f"/v1/rules/{kind}/{id}", never_suggest=True)
    for id in case["fixed"]:
        manager.patch(f"/v1/rules/categories/{id}", fixed=True)
    manager.patch("/v1/rules", owners_order=case["owners_order"])


def may_be_shown(everything, at, case):
    def closed(hours):
        return {id for id, text in hours.items() if not HOURS[text](at)}

    gone = with_sizes(case["sold_out"] | closed(case["item_hours"]))
    shut = closed(case["category_hours"])
    there = {
        name: set() if name in shut else set(items) - gone for name, items in everything.items()
    }
    anywhere = set().union(*there.values())

    def is_allowed(item):
        whole = all(anywhere.intersection(choice) for choice in PARTS.get(item, []))
        return whole and is_safe(item, case["excluded"])

    return {name: set(filter(is_allowed, items)) for name, items in there.items()}
