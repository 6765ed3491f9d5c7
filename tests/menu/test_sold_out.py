"""Sold-out categories and choices, and what a rule says it takes off besides."""

from datetime import UTC, date, datetime, timedelta

import pytest

from edge.menu.model.rules import CategoryRules, MenuRules, SoldOut
from tests.menu.stock import SAUCE, change_items, give_options
from tests.support import MEALS, set_clock
from tests.web.console.forms import Form

PAGE = "/console/sold-out"


@pytest.fixture
def stocked(office, monkeypatch):
    set_clock(monkeypatch, "2026-01-09T19:00+00:00")
    office.import_menu(MEALS)
    office.add_login("owner", "manager")
    give_options(office, {"wrap": [SAUCE]})
    return office


def shown(tablet):
    return {item for items in tablet.poll()[1].values() for item in items}


def mark(client, kind, id, available=False, **more):
    answer = client.put(f"/v1/{kind}/{id}/availability", available=available, **more)
    return {other["id"]: other["cause"] for other in answer.get("also_off", [])}


def would(client, query):
    return {o["id"]: o["cause"] for o in client.get(f"/v1/rules/effects?{query}")["also_off"]}


def test_what_a_mark_would_take_off_is_what_it_then_takes_off(manager, tablet):
    steps = [
        ("item", "items", "fries", {"fries-large": "size", "wrap-meal": "part"}),
        ("choice", "choices", "sauce.mayo", {}),
        ("choice", "choices", "sauce.chilli", {"wrap": "option"}),
        ("item", "items", "slaw", {"burger-meal": "part"}),
    ]
    for kind, path, id, expected in steps:
        before = shown(tablet)
        assert would(manager, f"kind={kind}&id={id}") == expected
        assert shown(tablet) == before
        assert mark(manager, path, id) == expected
        assert before - shown(tablet) - {id} == set(expected)


def test_hours_leave_a_dish_in_its_other_category_and_a_mark_does_not(manager, tablet):
    meals = {"burger-meal": "part", "wrap-meal": "part"}
    assert would(manager, "kind=category&id=drinks&rule=hours") == meals
    assert mark(manager, "categories", "drinks") == meals | {"shake": "listed"}
    assert shown(tablet) == {"burger", "wrap", "satay", "fries", "fries-large", "slaw"}
    answer = manager.patch("/v1/rules/categories/drinks", hours=["Sat"])
    assert [other["name"] for other in answer["also_off"]] == ["Burger meal", "Wrap meal"]


def test_one_dish_comes_back_from_a_sold_out_category_and_ones_own_mark_outlasts_it(manager):
    mark(manager, "items", "slaw")
    mark(manager, "categories", "sides")
    mark(manager, "items", "fries", True)
    assert sorted(manager.poll()[1]["sides"]) == ["fries", "fries-large"]
    mark(manager, "categories", "sides", True)
    assert sorted(manager.poll()[1]["sides"]) == ["fries", "fries-large", "shake"]


@pytest.mark.parametrize(("kind", "id"), [("categories", "mains"), ("choices", "sauce.mayo")])
def test_a_mark_for_today_is_logged_changes_the_etag_and_ends_by_itself(
    start, manager, monkeypatch, kind, id
):
    before = manager.http.get("/v1/menu")
    for _ in range(2):
        mark(manager, kind, id, until="next_day")
    said = [change["what"] for change in manager.get("/v1/changes")["changes"]]
    assert sum("sold out until the next business day" in what for what in said) == 1
    etag = {"If-None-Match": before.headers["ETag"]}
    for at, status in (("03:59", 200), ("04:00", 304)):
        set_clock(monkeypatch, f"2026-01-10T{at}+00:00")
        manager = start().device("manager")
        assert manager.http.get("/v1/menu", headers=etag).status_code == status
    assert manager.get("/v1/rules")[kind] == {}


def test_marks_made_by_a_wrong_clock_move_with_it():
    def rules(since):
        mark = SoldOut(since, for_today=True)
        return MenuRules(categories={"mains": CategoryRules(sold_out=mark)}, choices={"a": mark})

    wrong, jump = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=3)
    assert rules(wrong).after_clock_jump(wrong, wrong, jump) == rules(wrong + jump)
    assert rules(wrong).after_clock_jump(wrong + jump, wrong + jump, jump) == rules(wrong)


def test_staff_read_what_a_tap_takes_off_and_then_sell_out_a_category_and_a_choice(
    appliance, tablet
):
    staff = appliance.person("staff")
    assert "Also takes off <bdi>Wrap meal, Fries (Large)</bdi>" in staff.http.get(PAGE).text
    said = Form(staff, PAGE, PAGE, kind="category", id="drinks").send(until="next_day").text
    assert "Drinks is sold out for today. It also takes off Burger meal" in said
    assert said.count("Sold out with its category") == 3
    for choice in ("sauce.mayo", "sauce.chilli"):
        Form(staff, PAGE, PAGE, kind="choice", id=choice).send(until="further_notice")
    Form(staff, PAGE, PAGE, kind="category", id="drinks").send(until="")
    assert shown(tablet) & {"cola", "wrap"} == {"cola"}


def test_a_special_that_has_ended_is_not_on_the_page(stocked, start):
    days = {"wrap": date(2026, 1, 8), "satay": date(2026, 1, 9)}
    change_items(stocked, {id: {"last_day": day} for id, day in days.items()})
    page = start().person("staff").http.get(PAGE).text
    assert [f'data-name="{name}"' in page for name in ("Satay", "Wrap", "Mayo")] == [1, 0, 0]
