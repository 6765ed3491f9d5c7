"""A round goes on its party's bill once, at the appliance's prices."""

import sqlite3

import pytest

from tests.support import line


def refused(party, *lines):
    answer = party.tablet.http.post("/v1/tickets", json=party.ticket(*lines))
    assert answer.status_code == 422
    return answer.json["error"]


def test_a_steak_listed_at_a_penny_costs_what_the_menu_says(floor):
    floor.seat().send(line("steak", price=1))
    floor.seat("Old app").send(line("steak", price=1), session=None)
    assert floor.bill()["total"] == 2500
    assert [ticket["lines"][0]["amount"] for ticket in floor.waiting()] == [2500, 2500]


def test_a_seated_party_keeps_its_prices_and_pays_todays_for_a_new_special(floor, choices):
    early = floor.seat()
    (extras,) = floor.edit("burger", price=1400)["options"]
    dearer = [
        {"id": c["id"], "name": c["name"], "price": c["price"] * 2} for c in extras["choices"]
    ]
    floor.edit(
        "burger",
        options=[{**{k: extras[k] for k in ("id", "name", "min", "max")}, "choices": dearer}],
    )
    floor.manager.call("POST", "/v1/items", {"name": "Hake", "category": "Mains", "price": 1800})
    late = floor.seat("Table 5")
    assert early.sees()["prices"] == {"burger": 1200, choices["Cheese"]: 100, choices["Bacon"]: 150}
    assert late.sees()["prices"] == {}
    for party in (early, late):
        party.send(line("burger") | {"options": [choices["Cheese"]]}, "hake")
    assert [bill["total"] for bill in floor.bills()] == [1300 + 1800, 1600 + 1800]


def test_an_app_with_its_own_tab_keeps_the_price_that_its_guests_saw(floor):
    floor.edit("steak", price=2700)
    floor.seat().send(line("steak", price=2500), kind="bill", session=None)
    assert floor.waiting()[0]["lines"][0]["amount"] == 2500


def test_options_and_a_note_reach_the_bill_and_the_kitchen(floor, choices):
    picked = [choices["No onions"], choices["Bacon"]]
    floor.seat().send(line("burger", 2) | {"options": picked, "note": " Cut in\nhalf "})
    (billed,) = floor.bill()["lines"]
    assert (billed["price"], billed["amount"], billed["options"]) == (1350, 2700, picked)
    (made,) = floor.waiting()[0]["lines"]
    assert [name for _, name, _ in made["options"]] == ["No onions", "Bacon"]
    assert billed["note"] == made["note"] == "Cut in half"


@pytest.mark.parametrize(
    ("item", "names", "why"),
    [
        ("steak", [], "'Cooked' takes from 1 to 1"),
        ("steak", ["Rare", "Well done"], "'Cooked' takes from 1 to 1"),
        ("burger", ["No onions", "Cheese", "Bacon"], "'Extras' takes from 0 to 2"),
        ("burger", ["Cheese", "Cheese"], "is given twice"),
        ("burger", ["Rare"], "is not a choice of this dish"),
        ("unheard-of", ["Rare"], "is not a choice of this dish"),
    ],
)
def test_options_that_no_menu_offered_are_refused(floor, choices, item, names, why, monkeypatch):
    monkeypatch.setattr("edge.bills.taking.Taking._recent", lambda *_: ())
    error = refused(floor.seat(), "cola", line(item) | {"options": [choices[n] for n in names]})
    assert (error["field"], why in error["message"]) == ("lines[1].options", True)
    assert floor.bills() == floor.waiting() == []


def test_a_round_queued_before_its_choice_and_dish_left_the_menu_is_still_billed(floor, choices):
    queued = (party := floor.seat()).ticket(
        line("burger") | {"options": [choices["Bacon"]]}, "beer"
    )
    floor.edit("burger", options=[])
    floor.manager.call("DELETE", "/v1/items/beer", None)
    party.tablet.call("POST", "/v1/tickets", queued)
    assert [(one["name"], one["price"]) for one in floor.bill()["lines"]] == [
        ("Burger", 1350),
        ("Beer", 460),
    ]


def test_a_meal_takes_the_options_of_its_parts_and_its_drink_goes_to_the_bar(floor, choices):
    meal = line("burger-meal") | {"choices": ["slaw"], "options": [choices["Cheese"]]}
    floor.seat().send(meal, "beer")
    assert floor.bill()["total"] == 1600 + 460
    made, poured = floor.waiting()[0]["lines"]
    parts = dict(zip((id for id, _ in made["choices"]), made["part_stations"], strict=True))
    assert parts == {"burger": "kitchen", "slaw": "kitchen", "cola": "bar"}
    assert poured["stations"] == {"bar": "sent"}


def test_an_allergen_in_a_dish_or_a_choice_and_a_part_from_outside_the_meal_are_marked(
    floor, choices
):
    floor.seat().send(
        "satay",
        line("burger") | {"options": [choices["Cheese"]]},
        line("burger-meal")
        | {"choices": ["burger", "steak", "cola"], "options": [choices["Rare"]]},
        line("burger-meal") | {"choices": ["burger", "fries", "slaw"]},
        line("lobster", price=4000),
        exclude=["peanut", "milk"],
    )
    lines = floor.waiting()[0]["lines"]
    risks = [[(risk["name"], risk["allergen"]) for risk in one["risks"]] for one in lines[:2]]
    assert risks == [[("Satay", "peanut")], [("Cheese", "milk")]]
    assert [one["doubts"] for one in lines] == [[], [], ["parts"], ["parts"], ["off_menu"]]


def test_an_allergen_added_to_a_choice_warns_whoever_ordered_it_unless_it_was_cancelled(
    floor, choices
):
    with_bacon = line("burger") | {"options": [choices["Bacon"]]}
    parties = [floor.seat(name) for name in ("Had it", "Cancelled", "Plain")]
    for party, dish in zip(parties, (with_bacon, with_bacon, "burger"), strict=True):
        party.send(dish, exclude=["soy"])
    floor.waive(floor.bills()[1], "burger")
    (extras,) = floor.manager.get("/v1/items/burger")["options"]
    extras["choices"][2]["allergens"] = ["soy"]
    floor.edit("burger", options=[extras])
    assert [one["table"] for one in floor.waiting() if one["kind"] == "allergy"] == ["Had it"]
    (warned,) = parties[0].tablet.get(f"/v1/warnings?session={parties[0].session}")["lines"]
    assert warned["risks"][0]["name"] == "Bacon"


def test_an_allergy_told_after_ordering_reaches_the_staff_though_no_dish_has_it(floor):
    (party := floor.seat()).send("cola")
    party.send(kind="allergy", exclude=["sesame"])
    assert [(one["kind"], one["excluded"]) for one in floor.waiting()][1] == ("allergy", ["sesame"])
    assert floor.bill()["excluded"] == ["sesame"]


def test_a_round_that_is_resent_with_a_new_allergy_is_billed_once_and_marked(floor):
    (party := floor.seat()).send("satay", id="1")
    for _ in range(2):
        assert party.send("satay", id="1", exclude=["peanut"])["status"] == "duplicate"
    order, allergy = (ticket for ticket in floor.waiting() if ticket["origin"] == "tablet")
    assert (floor.bill()["total"], allergy["excluded"]) == (900, ["peanut"])
    assert order["lines"][0]["risks"][0]["allergen"] == "peanut"


def test_a_full_disk_refuses_a_round_and_a_closing_whole_and_takes_them_later(floor, monkeypatch):
    def full(*_, **__):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise error

    (party := floor.seat()).send("steak")
    bill, again = floor.bill(), party.ticket("beer")
    with monkeypatch.context() as disk:
        disk.setattr("edge.bills.sql.tickets._forget_old", full)
        disk.setattr("edge.bills.sql.bills.forget_old", full)
        assert party.tablet.http.post("/v1/tickets", json=again).status_code == 503
        assert floor.staff.http.post(f"/v1/bills/{bill['id']}/close", json={}).status_code == 503
        assert (party.sees()["bill"]["total"], floor.counted()) == (2500, (0, 0))
    assert party.tablet.call("POST", "/v1/tickets", again)["status"] == "stored"
    floor.do(bill, "close")
    assert floor.counted() == (1, 2960)


def test_a_round_is_marked_late_whenever_the_guest_was_told_to_tell_the_staff(floor):
    party = floor.seat()
    party.send("cola", waited_s=1)
    party.send("beer", waited_s=2)
    unanswered = party.ticket("fries")
    for waited_s in (0, 2):
        party.tablet.call("POST", "/v1/tickets", unanswered | {"waited_s": waited_s})
    assert [ticket["was_late"] for ticket in floor.waiting()] == [False, True, True]
    assert floor.bill()["total"] == 240 + 460 + 300


@pytest.mark.parametrize("named", [{}, {"session": None}])
@pytest.mark.parametrize("kind", ["bill", "call"])
def test_asking_twice_gives_one_request(floor, kind, named):
    (party := floor.seat()).send("cola", **named)
    for _ in range(2):
        party.send(*["cola"] * (kind == "bill"), kind=kind, **named)
    (_, request) = floor.waiting()
    floor.staff.put(f"/v1/tickets/{request['serial']}", done=True)
    party.send(kind=kind, **named)
    assert [ticket["kind"] for ticket in floor.waiting()] == ["order", kind]


def test_a_request_for_the_bill_shows_the_bill_as_it_is_now(floor):
    (party := floor.seat()).send("cola", "beer")
    party.send("cola", "beer", kind="bill")
    party.send("fries")
    floor.waive(floor.bill(), "beer")
    assert [one["name"] for one in floor.waiting()[1]["lines"]] == ["Cola", "Fries"]


def test_the_next_partys_order_does_not_mark_the_last_partys_request(floor):
    first, second = floor.seat(), floor.seat()
    first.send("cola", kind="bill", session=None)
    first.finish("cola")
    second.send("beer", kind="bill", session=None)
    second.send("fries", session=None)
    assert [ticket["ordered_since"] for ticket in floor.waiting()[:2]] == [False, True]


def test_guests_see_each_round_as_the_stations_get_to_it(floor):
    (party := floor.seat()).send("burger-meal", "beer")
    path = f"/v1/tickets/{floor.waiting()[0]['serial']}"

    def after(**state):
        floor.staff.put(f"{path}/state", **state)
        return [one["state"] for one in party.sees()["bill"]["lines"]], len(floor.waiting())

    assert after(station="kitchen", state="seen") == (["seen", "sent"], 1)
    assert after(station="bar", state="served") == (["seen", "served"], 1)
    assert after(station="kitchen", state="served") == (["served", "served"], 0)
    assert after(station="bar", state="seen") == (["seen", "seen"], 1)


def test_a_tablets_poll_changes_only_with_its_own_table(floor):
    ours, theirs = floor.seat(), floor.seat("Table 5")
    path = f"/v1/table?session={ours.session}"

    def status_after(change):
        known = {"If-None-Match": ours.tablet.http.get(path).headers["ETag"]}
        change()
        return ours.tablet.http.get(path, headers=known).status_code

    assert status_after(lambda: theirs.send("cola")) == 304
    assert status_after(lambda: ours.send(kind="call")) == 200
    assert ours.sees()["is_calling"]
    assert status_after(lambda: ours.send("beer")) == 200
    assert status_after(lambda: floor.waive(floor.bills()[1], "beer")) == 200
    assert status_after(lambda: floor.edit("beer", price=500)) == 200
    assert ours.sees()["bill"]["lines"][0]["waiver"] is None


def test_a_bill_that_would_not_fit_into_a_session_is_refused(floor):
    (party := floor.seat()).send(*["cola"] * 500)
    assert "at most 500 lines" in refused(party, "cola")["message"]
    floor.do(floor.bill(), "close")
    assert floor.counted() == (1, 500 * 240)
