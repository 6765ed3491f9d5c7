"""An allergen that is corrected after ordering reaches the tables that it concerns."""

from datetime import UTC, datetime, timedelta

import pytest

from edge.core.errors import TryAgain
from tests.support import MEALS, line, maitre, session, set_clock

CORRECTED = MEALS.replace("Regular,3.00,,none", "Regular,3.00,,peanuts")
FRIES = "fries"


class Table:
    def __init__(self, appliance, name):
        self.tablet, self._sent = appliance.device("tablet", name), 0

    def send(self, *lines, kind="order", exclude=("peanut",), **more):
        self._sent += 1
        lines = [line(one) if isinstance(one, str) else one for one in lines]
        body = {"id": str(self._sent), "kind": kind, "lines": lines, "exclude": exclude}
        self.tablet.call("POST", "/v1/tickets", body | more)


class Room:
    def __init__(self, office, appliance):
        self.office, self.appliance = office, appliance
        self.staff = appliance.device("staff")

    def table(self, name="Table 4"):
        return Table(self.appliance, name)

    def correct(self, menu=CORRECTED):
        self.office.import_menu(menu)
        self.appliance.snapshots.refresh()

    def waiting(self):
        return [one for one in self.staff.get("/v1/tickets")["tickets"] if not one["done"]]

    def serve_all(self):
        for ticket in self.waiting():
            self.staff.put(f"/v1/tickets/{ticket['serial']}", done=True)

    def warnings(self):
        allergies = (one for one in self.waiting() if one["kind"] == "allergy")
        return [(one["table"], *(line["name"] for line in one["lines"])) for one in allergies]


@pytest.fixture
def room(office, start):
    office.import_menu(MEALS)
    return Room(office, start())


def meal(side):
    return line("burger-meal") | {"choices": ["burger", side, "cola"]}


def test_peanut_added_to_fries_warns_the_tables_that_avoid_it_and_ordered_them(room):
    room.table("Served").send(FRIES, "cola")
    room.serve_all()
    room.table("Waiting").send(FRIES)
    room.table("Picked in a meal").send(meal(FRIES))
    room.table("Did not pick").send("burger-meal")
    room.table("Picked slaw").send(meal("slaw"))
    room.table("Avoids egg").send(FRIES, exclude=["egg"])
    room.table("Had cola").send("cola")
    assert room.warnings() == []
    room.correct()
    assert room.warnings() == [
        ("Served", "Fries"),
        ("Waiting", "Fries"),
        ("Picked in a meal", "Burger meal"),
        ("Did not pick", "Burger meal"),
    ]
    said = room.appliance.person("manager").text("/console/tables")
    assert "Served just now Allergen warning Avoids peanut" in said
    assert "Burger meal Fries : Has peanut" in said


@pytest.mark.parametrize("kind", ["allergy", "bill"])
def test_an_allergy_declared_after_ordering_covers_what_was_ordered_before(room, kind):
    (table := room.table()).send(FRIES, exclude=[])
    table.send(kind=kind)
    room.serve_all()
    room.correct()
    assert room.warnings() == [("Table 4", "Fries")]


def test_an_allergy_covers_an_earlier_order_that_arrives_after_it(room):
    (table := room.table()).send("satay", kind="allergy")
    table.send("satay", exclude=[], waited_s=60)
    assert room.waiting()[1]["lines"][0]["risks"][0]["allergen"] == "peanut"
    assert room.warnings() == [("Table 4", "Satay")]


def test_an_allergy_that_only_a_later_order_names_warns_of_the_earlier_one(room):
    (table := room.table()).send("satay", exclude=[])
    table.send("cola")
    assert room.warnings() == [("Table 4", "Satay")]


def test_a_filter_lifted_to_order_for_a_friend_still_covers_the_earlier_dish_alone(room):
    (table := room.table()).send(FRIES)
    table.send("satay", exclude=[])
    room.correct()
    assert room.warnings() == [("Table 4", "Fries")]


def test_a_warning_comes_once_whatever_else_changes_and_again_for_a_new_allergen(room, start):
    room.table().send(FRIES, exclude=["peanut", "sesame"])
    room.correct()
    assert room.warnings() == [("Table 4", "Fries")]
    room.serve_all()
    room.correct(CORRECTED.replace("7.00", "7.50"))
    room = Room(room.office, start())
    assert room.warnings() == []
    room.correct(CORRECTED.replace("3.00,,peanuts", '3.00,,"peanuts, sesame"'))
    assert room.warnings() == [("Table 4", "Fries")]


def test_a_correction_by_command_while_the_appliance_is_off_warns_with_nobody_looking(room, start):
    room.table().send(FRIES)
    room.appliance.stop()
    maitre("menu", "import", room.office.file(CORRECTED), "--data", room.office.folder)
    start()
    assert room.office.rows("SELECT 1 FROM tickets WHERE kind = 'allergy'")


def test_a_dish_is_followed_to_a_new_id_and_one_that_only_leaves_the_menu_warns_nobody(room):
    room.table().send("slaw", "cola")
    sized = "Sides,Slaw,Small,2.00,,peanuts\nSides,Slaw,Large,3.00,,peanuts\n"
    room.correct(f"Category,Name,Size,Price,Parts,Allergens\n{sized}")
    assert "slaw" not in room.office.menu().items
    assert room.warnings() == [("Table 4", "Slaw")]


@pytest.mark.parametrize("named", [{}, {"session": "1"}])
def test_a_party_that_has_left_is_warned_of_only_what_waits_and_the_next_of_nothing(room, named):
    served, waits = room.table("Served"), room.table("Waits")
    served.send(FRIES, **named)
    room.serve_all()
    waits.send(FRIES, **named)
    for table in (served, waits):
        table.tablet.upload("sessions", session("1"))
    served.send("cola", **(named and {"session": "2"}))
    room.correct()
    assert room.warnings() == [("Waits", "Fries")]
    assert served.tablet.get("/v1/warnings?session=2") == {"lines": []}


def test_correcting_last_weeks_session_does_not_end_todays_party(room):
    (table := room.table()).send(FRIES)
    room.serve_all()
    long_ago = (datetime.now(UTC) - timedelta(days=7)).isoformat()
    table.tablet.upload("sessions", session(started_at=long_ago, revision=1))
    room.correct()
    assert room.warnings() == [("Table 4", "Fries")]


def test_yesterdays_party_whose_tablet_died_is_not_warned_but_todays_is(office, start, monkeypatch):
    office.import_menu(MEALS)
    for day, name in (("13", "Yesterday"), ("14", "Today")):
        set_clock(monkeypatch, f"2026-07-{day}T19:00:00+00:00")
        (room := Room(office, start())).table(name).send(FRIES)
    room.correct()
    assert room.warnings() == [("Today", "Fries")]


def test_an_order_from_a_tablet_that_missed_the_correction_is_marked(room):
    room.correct()
    (table := room.table()).send("cola", FRIES, waited_s=60)
    said = room.appliance.person("manager").text("/console/tables")
    assert "1 waiting" in said
    assert "Fries Has peanut" in said
    (fries,) = table.tablet.get("/v1/warnings")["lines"]
    assert fries["risks"] == [{"item": FRIES, "name": "Fries", "allergen": "peanut"}]


def test_a_warning_that_cannot_be_written_is_shown_and_is_written_later(room, monkeypatch):
    def full(*_, **__):
        raise TryAgain("disk_full", "the disk is full")

    room.table().send(FRIES)
    staff = room.appliance.person("manager")
    with monkeypatch.context() as patch:
        patch.setattr("edge.bills.sql.tickets.set_lines", full)
        room.correct()
        assert "Table 4 has ordered what may not be safe" in staff.text("/console/tables")
    assert room.warnings() == [("Table 4", "Fries")]
