from datetime import date

import pytest

from tests.support import EXTRAS, set_clock
from tests.web.console.grid_steps import add_extras, change

PAGE = "/console/menu/preview"


@pytest.fixture(autouse=True)
def _friday_evening(monkeypatch):
    set_clock(monkeypatch, "2030-06-07T18:00:00+00:00")


def shown(owner, **query):
    answer = owner.http.get(f"{PAGE}/sequence.json", query_string=query).json
    return {category["id"]: category["items"] for category in answer["categories"]}


def test_hours_marks_specials_and_pins_follow_the_chosen_moment(appliance, owner, manager):
    manager.patch("/v1/rules/categories/extras", hours=["Fri 22:00-02:00"])
    manager.patch("/v1/rules/items/soup", pin={"position": 1, "until": "2030-06-07"})
    manager.put("/v1/items/wrap/availability", available=False, until="next_day")
    change(appliance, "steak", last_day=date(2030, 6, 7))
    tonight = ["soup", "burger", "salad", "steak"]
    assert shown(owner) == {"mains": tonight, "extras": []}
    assert shown(owner, day="2030-06-08", time="01:30") == {"mains": tonight, "extras": EXTRAS}
    tomorrow = {"mains": ["burger", "wrap", "salad", "soup"], "extras": []}
    assert shown(owner, day="2030-06-08", time="12:00") == tomorrow
    assert shown(owner, day="2030-06-08", time="02:00")["extras"] == []
    assert shown(owner)["mains"] == tonight


def test_it_lists_just_what_a_tablet_gets_and_writes_nothing(appliance, owner, tablet, office):
    change(appliance, "burger", allergens=())
    add_extras(appliance, "burger")
    appliance.runtime.run_until_idle()
    before = office.dump()
    listed = owner.http.get(f"{PAGE}/menu.json?exclude=milk").json
    assert shown(owner, exclude="milk", day="2031-01-01") == {"mains": ["burger"], "extras": []}
    appliance.runtime.run_until_idle()
    assert office.dump() == before
    assert listed == tablet.get("/v1/menu?exclude=milk")


def test_bad_moments_and_staff_are_refused(appliance, owner):
    for query in ("day=0001-01-01", "day=soon", "time=24:00"):
        assert owner.http.get(f"{PAGE}?{query}").status_code == 422
    assert appliance.person("staff").http.get(f"{PAGE}/menu.json").status_code == 403
