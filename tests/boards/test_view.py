"""What a screen of the board is sent."""

import random
from dataclasses import replace

import pytest

from edge.boards.model.colours import contrast, palette
from edge.boards.model.rows import rows_of
from edge.menu.model.availability import Availability
from edge.menu.model.diets import Diet
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup
from tests.support import MEALS, set_clock


def rows(*items):
    menu = Menu(1, (Category("all", "All", items),))
    return list(rows_of(items, Availability(menu), ()))


def named(*names):
    return [Item(str(n), name, 100) for n, name in enumerate(names)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Fries", "Fries (Large)"], [("Fries", ["Regular", "Large"])]),
        (["Small Iced Tea", "Large iced tea"], [("Iced Tea", ["Small", "Large"])]),
        (["Cola - 330 ml", "Cola - 1.5 ml"], [("Cola", ["330 ml", "1.5 ml"])]),
        (["Wings 6 pcs", "Wings 12 pcs"], [("Wings", ["6 pcs", "12 pcs"])]),
        (["6 Hot Wings", "12 Hot Wings"], [("Hot Wings", ["6", "12"])]),
        (["Soup", "Soup (Regular)"], [("Soup", [None]), ("Soup (Regular)", [None])]),
        (["Tea", "Chai (Large)"], [("Tea", [None]), ("Chai (Large)", [None])]),
    ],
)
def test_sizes_share_a_row_only_if_each_can_be_told_from_the_others(names, expected):
    assert [(r.name, [p.size for p in r.prices]) for r in rows(*named(*names))] == expected


def test_a_row_has_only_the_diet_marks_of_all_its_sizes():
    small, large = named("Bowl (Small)", "Bowl (Large)")
    (row,) = rows(
        replace(small, diets=(Diet.HALAL, Diet.VEGAN)), replace(large, diets=(Diet.HALAL,))
    )
    assert row.diets == [Diet.HALAL]


def test_a_dish_that_needs_a_paid_choice_does_not_look_cheaper_than_it_is():
    bases = OptionGroup("base", "Base", 1, 1, (Choice("a", "Deep", 900), Choice("b", "Thin", 700)))
    extras = OptionGroup("more", "More", 0, 2, (Choice("c", "Egg", 50),))
    ((price,),) = [row.prices for row in rows(Item("pizza", "Pizza", 0, options=(bases, extras)))]
    assert (price.price, price.is_lowest) == (700, True)


def test_any_two_colours_give_text_that_can_be_read():
    draw = random.Random(1)
    colours = ["#000000", "#ffffff", "#777777", *(f"#{draw.randbytes(3).hex()}" for _ in range(60))]
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#777777", "#ffffff") == pytest.approx(4.48, abs=0.01)
    for background in colours:
        for other in (background, draw.choice(colours)):
            found = palette(background, other, logo=other)
            assert (
                min(contrast(c, background) for c in (found.text, found.muted, found.accent)) >= 4.5
            )
            assert contrast(found.on_accent, found.accent) >= 4.5
            assert contrast(other, found.behind_logo) >= 2
            assert found.accent == other or contrast(other, background) < 4.5


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ("A", "A"),
        ("A BC", "A with B or C"),
        ("A B C D", "A with B, C and D"),
        ("AB CD EF", "A or B, with C or D, and E or F"),
        ("ABC D", "A choice of All with D"),
    ],
)
def test_a_meal_says_which_of_its_dishes_are_alternatives(parts, expected):
    dishes = [Item(letter, letter, 100) for letter in "ABCDEF"]
    meal = Item("meal", "Meal", 500, parts=tuple(map(tuple, parts.split())))
    menu = Menu(1, (Category("all", "All", (meal, *dishes)),))
    assert next(rows_of([meal], Availability(menu), ())).includes == expected


def test_sizes_stay_in_one_row_when_they_are_listed_apart_or_one_is_pinned(office, start):
    listed = ["Fries", "Slaw", "Cola (Small)", "Fries (Large)", "Cola (Large)"]
    office.import_menu("Category,Name,Price\n" + "".join(f"All,{name},2\n" for name in listed))
    manager = start().device("manager")

    def shown():
        (category,) = manager.get("/v1/board")["categories"]
        return [[price["id"] for price in row["prices"]] for row in category["rows"]]

    fries, cola = ["fries", "fries-large"], ["cola-small", "cola-large"]
    assert shown() == [fries, ["slaw"], cola]
    manager.patch("/v1/rules/items/cola-large", pin={"position": 1})
    assert shown() == [cola, fries, ["slaw"]]


def test_a_meal_names_no_part_that_is_sold_out(office, start):
    office.import_menu(MEALS)
    manager = start().device("manager")

    def includes():
        return manager.get("/v1/board")["categories"][0]["rows"][0]["includes"]

    assert includes() == "Burger with Fries or Slaw, and Cola"
    manager.put("/v1/items/slaw/availability", available=False)
    assert includes() == "Burger with Fries and Cola"


def test_the_coming_hours_are_sent_ahead_also_across_a_change_of_the_clocks(
    monkeypatch, stocked, start
):
    set_clock(monkeypatch, "2027-03-27T09:00Z")
    manager = start().device("manager")
    manager.patch("/v1/rules/items/soup", hours=["10:30-01:00"])
    manager.put("/v1/items/cola/availability", available=False, until="next_day")
    spells = manager.get("/v1/board")["spells"]
    assert [(s["since"][8:16], s["closed"], s["sold_out"]) for s in spells[:5]] == [
        ("27T09:00", {"mains": ["soup"]}, ["cola"]),
        ("27T10:30", {}, ["cola"]),
        ("28T01:00", {"mains": ["soup"]}, ["cola"]),
        ("28T03:00", {"mains": ["soup"]}, []),
        ("28T09:30", {}, []),
    ]
    assert spells[-1]["since"] > "2027-03-30T09"


def test_a_poll_is_answered_afresh_only_after_something_that_it_shows_has_changed(board, manager):
    def tag():
        return board.http.get("/v1/board").headers["ETag"]

    assert board.http.get("/v1/board", headers={"If-None-Match": tag()}).status_code == 304
    tags = {tag()}
    for path, change in [
        ("/v1/items/soup", {"price": 1}),
        ("/v1/rules/items/soup", {"pin": {"position": 1}}),
        ("/v1/rules/categories/mains", {"hours": ["00:00-24:00"]}),
        ("/v1/board/settings", {"accent": "#ff0000"}),
    ]:
        manager.patch(path, **change)
        assert tag() not in tags, path
        tags.add(tag())
