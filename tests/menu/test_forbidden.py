"""No mix of rules, arm and fallback serves a forbidden item.

What is allowed is worked out here from the facts below, and not by the code under test.
"""

from datetime import date, datetime, timedelta
from itertools import count, starmap

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from edge.core.names import slug
from edge.experiments.model.arms import BoardArm, MenuArm, RankBy
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Category, Choice, Item, OptionGroup
from edge.menu.model.rules import MenuRules
from edge.menu.sql import menus
from edge.suggesting.model.counts import Counts
from edge.suggesting.model.inference import Model
from tests.menu.stock import publish
from tests.support import order, set_clock

# What is added to the end of each category. The two sizes of fries are listed apart.
ADDED = {"sides": ["Fries (Large)"], "plates": ["Cola"], "meals": ["Burger Meal", "Snack Box"]}
PARTS = {
    "burger-meal": [["cheeseburger"], ["fries", "slaw"], ["cola"]],
    "snack-box": [["fries"], ["brownie", "hash-browns"]],
}
ALLERGENS = {
    **dict.fromkeys(["fries", "fries-large", "cola", "lemonade", "hash-browns"], "none"),
    **{"cheeseburger": "milk", "slaw": "egg", "brownie": "peanut", "vanilla-shake": "milk"},
}
# Each with the fewest choices that must be picked, and each choice's allergen.
GROUPS = {
    "dip": (1, {"mayo": "egg", "yoghurt": "milk", "secret": None}),
    "fruit": (2, {"lime": "none", "mint": "none", "cream": "milk"}),
    "topping": (0, {"satay": "peanut", "salt": "none"}),
}
OPTIONS = {
    "fries": ["dip", "topping"],
    "lemonade": ["fruit"],
    "cola": ["topping"],
    "snack-box": ["fruit"],
    "hash-browns": ["dip"],
}
CHOICES = {id: one for _, choices in GROUPS.values() for id, one in choices.items()}
LAST_DAYS = {"slaw": date(2026, 1, 10), "vanilla-shake": date(2026, 1, 9)}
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


def is_clear(allergen, excluded):
    return not excluded or (allergen is not None and allergen not in excluded)


def is_safe(item, excluded):
    contents = [ALLERGENS.get(part) for choice in PARTS.get(item, [[item]]) for part in choice]
    return all(is_clear(one, excluded) for one in contents)


def with_facts(id, name):
    def contents(one):
        return one and (() if one == "none" else (Allergen(one),))

    def group(id):
        fewest, choices = GROUPS[id]
        listed = tuple(Choice(name, name, 0, contents(one)) for name, one in choices.items())
        return OptionGroup(id, id, fewest, 2, listed)

    return Item(
        *(id, name, 300 + 10 * len(id)),
        parts=tuple(map(tuple, PARTS.get(id, []))),
        allergens=contents(ALLERGENS.get(id)),
        options=tuple(map(group, OPTIONS.get(id, []))),
        last_day=LAST_DAYS.get(id),
    )


@pytest.fixture
def restaurant(heron, start):
    """The sample's plain dishes, which its model knows, with the facts above."""
    listed = {
        c.id: {i.id: i.name for i in c.items if not i.parts and "(" not in i.name}
        for c in heron.menu().categories
    }
    for id, names in ADDED.items():
        listed.setdefault(id, {}).update({slug(name): name for name in names})
    categories = (
        Category(id, id, tuple(starmap(with_facts, c.items()))) for id, c in listed.items()
    )
    publish(heron, tuple(categories))
    appliance = start()
    manager = appliance.device("manager")
    # So that every source wants the very items that the rules are about.
    manager.upload("orders", *(order(str(number), ITEMS) for number in range(30)))
    appliance.runtime.run_until_idle()
    assert manager.suggest()[0] == "model"
    appliance.runtime.stop()  # so that the rules must hold over whatever was learned before them
    return appliance, manager


NO_RULES = {
    **dict.fromkeys(["sold_out", "gone_categories", "gone_choices", "put_back", "pins"], ()),
    **dict.fromkeys(["quiet_items", "quiet_categories", "fixed", "basket", "broken"], ()),
    **{"item_hours": {}, "category_hours": {}, "owners_order": False, "variety": False, "hour": 12},
    "arms": (MenuArm.CHOICE, BoardArm.MODEL, RankBy.LIKELIHOOD),
}


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    sold_out=some(ITEMS),
    gone_categories=some(CATEGORIES, 1),
    gone_choices=some(list(CHOICES)),
    put_back=some(["cola", "slaw", "fries-large"], 1),
    item_hours=hours_for(ITEMS),
    category_hours=hours_for(CATEGORIES),
    quiet_items=some(ITEMS),
    quiet_categories=some(CATEGORIES, 2),
    pins=st.lists(st.tuples(st.sampled_from(ITEMS), st.integers(1, 4)), max_size=4),
    fixed=some(CATEGORIES),
    owners_order=st.booleans(),
    excluded=some(["milk", "egg", "peanut"], 2),
    basket=some(ITEMS),
    hour=st.integers(0, 71),
    arms=st.tuples(*map(st.sampled_from, (MenuArm, BoardArm, [RankBy.LIKELIHOOD, RankBy.REVENUE]))),
    variety=st.booleans(),
    broken=some([Model, Counts]),
)
# Meals that lose a part to its dips, while the part that could stand in for it is sold out.
@example(**NO_RULES | {"excluded": {"egg"}, "sold_out": {"brownie"}, "gone_choices": {"yoghurt"}})
@example(**NO_RULES | {"excluded": (), "sold_out": {"slaw"}, "gone_choices": set(GROUPS["dip"][1])})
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
        manager.poll(number)  # this and the next two fill the caches
        everything = listed_in(manager.get("/v1/menu"), only_available=False)
        manager.put("/v1/lanes/1", **car)
        set_rules(manager, case)
        sequences = [
            manager.poll(n, exclude=",".join(excluded))[1] for n in (number, next(NUMBERS))
        ]
        menu = manager.get(f"/v1/menu?exclude={','.join(excluded)}")
        lane = manager.get("/v1/lanes/1")["suggestions"]
        offers = [
            [item["id"] for item in lane["items"]],
            manager.suggest(*basket, order=number, exclude=excluded)[1],
        ]

    allowed = may_be_shown(everything, at, case)
    for sequence in sequences:
        assert {name: set(items) for name, items in sequence.items()} == allowed
        sizes = [
            place for place, item in enumerate(sequence["sides"]) if item in with_sizes(["fries"])
        ]
        assert len(sizes) < 2 or sizes[1] == sizes[0] + 1
    assert listed_in(menu, only_available=True) == allowed
    groups = (g for c in menu["categories"] for item in c["items"] for g in item.get("options", []))
    assert {c["id"] for g in groups for c in g["choices"] if c["available"]} == may_be_picked(case)
    inside = {part for item in basket for choice in PARTS.get(item, []) for part in choice}
    quiet = {item for name in case["quiet_categories"] for item in everything[name]}
    eligible = set().union(*allowed.values()) - quiet
    eligible -= with_sizes({*case["quiet_items"], *basket, *inside})
    for offer in offers:
        assert set(offer) <= eligible
        assert len(offer) == (0 if board_arm is BoardArm.NONE else 3) or len(eligible) < 5


def listed_in(menu, only_available):
    return {
        c["id"]: {item["id"] for item in c["items"] if item["available"] or not only_available}
        for c in menu["categories"]
    }


def set_rules(manager, case):
    for item, position in case["pins"]:
        manager.patch(f"/v1/rules/items/{item}", pin={"suggest": True, "position": position})
    for item in case["sold_out"]:
        manager.set_available(item, False)
    for kind in ("categories", "choices"):
        for id in case[f"gone_{kind}"]:
            manager.put(f"/v1/{kind}/{id}/availability", available=False)
    for item in case["put_back"]:
        manager.set_available(item, True)
    for kind, one in (("items", "item"), ("categories", "category")):
        for id, hours in case[f"{one}_hours"].items():
            manager.patch(f"/v1/rules/{kind}/{id}", hours=[hours])
        for id in case[f"quiet_{kind}"]:
            manager.patch(f"/v1/rules/{kind}/{id}", never_suggest=True)
    for id in case["fixed"]:
        manager.patch(f"/v1/rules/categories/{id}", fixed=True)
    manager.patch("/v1/rules", owners_order=case["owners_order"])


def may_be_picked(case):
    safe = {id for id, allergen in CHOICES.items() if is_clear(allergen, case["excluded"])}
    return safe - set(case["gone_choices"])


def may_be_shown(everything, at, case):
    def closed(hours):
        return {id for id, text in hours.items() if not HOURS[text](at)}

    def has_choices(item):
        groups = (GROUPS[id] for id in OPTIONS.get(item, []))
        return all(len(may_be_picked(case) & set(choices)) >= fewest for fewest, choices in groups)

    marked = set(case["sold_out"]).union(*(everything[id] for id in case["gone_categories"]))
    gone = with_sizes(marked) - set(case["put_back"]) | with_sizes(closed(case["item_hours"]))
    gone |= {id for id, day in LAST_DAYS.items() if (at - timedelta(hours=4)).date() > day}
    shut = closed(case["category_hours"])
    there = {
        name: set() if name in shut else set(filter(has_choices, items - gone))
        for name, items in everything.items()
    }
    anywhere = set().union(*there.values())

    def is_allowed(item):
        whole = all(anywhere.intersection(choice) for choice in PARTS.get(item, []))
        return whole and is_safe(item, case["excluded"])

    return {name: set(filter(is_allowed, items)) for name, items in there.items()}
