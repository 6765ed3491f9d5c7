"""The staff's list loses nothing, and stays bounded."""

from tests.support import line


def ticket(id, *items, kind="order", **more):
    return {"id": str(id), "kind": kind, "lines": [line(item) for item in items]} | more


def send(tablet, *details, **more):
    return tablet.call("POST", "/v1/tickets", ticket(*details, **more))["status"]


def waiting(staff):
    return [one for one in staff.get("/v1/tickets")["tickets"] if not one["done"]]


def test_a_different_ticket_under_a_used_id_is_a_conflict_and_is_kept_once(tablet, manager, owner):
    assert [send(tablet, 1, "burger"), send(tablet, 1, "steak")] == ["stored", "conflict"]
    assert send(tablet, 1, "steak", waited_s=9) == "conflict"
    assert send(tablet, 1, "burger", waited_s=9, exclude=[]) == "duplicate"
    assert [one["lines"][0]["item"] for one in waiting(manager)] == ["burger", "steak"]
    assert "a different request under the same number" in owner.text("/console/tables")


def test_any_difference_is_a_conflict_but_a_new_menu_makes_none(tablet, appliance, stocked):
    first = ticket(1, "burger")
    tablet.call("POST", "/v1/tickets", first)
    for change in (
        {"kind": "bill"},
        {"exclude": ["peanut"]},
        {"lines": []},
        {"lines": [line("burger", 2)]},
        {"lines": [line("burger", price=1)]},
        {"lines": [line("burger") | {"choices": ["cola"]}]},
    ):
        assert tablet.call("POST", "/v1/tickets", first | change)["status"] == "conflict"
    stocked.import_menu("Category,Name,Price\nMains,Burger,13.00\n")
    appliance.snapshots.refresh()
    assert tablet.call("POST", "/v1/tickets", first)["status"] == "duplicate"


def test_with_201_waiting_the_oldest_is_still_listed_and_an_allergy_comes_first(
    appliance, tablet, manager, owner
):
    send(appliance.device("tablet", "Window"), 1, "steak")
    send(appliance.device("tablet", "Corner"), 1, "soup", kind="allergy", exclude=["peanut"])
    for id in range(200):
        send(tablet, id, "cola")
    send(appliance.device("tablet", "Terrace"), 1, "wrap")
    assert len(waiting(manager)) == 203
    said = owner.text("/console/tables")
    assert "203 waiting" in said
    assert said.index("Corner") < said.index("Window") < said.index("Terrace") < said.rindex("Cola")


def test_a_runaway_tablet_is_held_back_and_pushes_out_nothing_that_waits(
    appliance, tablet, manager, owner, stocked, monkeypatch
):
    monkeypatch.setattr("edge.bills.sql.tickets.KEPT", 10)
    monkeypatch.setattr("edge.bills.sql.tickets.MOST_WAITING", 30)
    other = appliance.device("tablet", "Corner")
    send(other, 1, "soup", kind="allergy", exclude=["peanut"])
    answers = [tablet.http.post("/v1/tickets", json=ticket(id, "cola")) for id in range(40)]
    assert waiting(manager)[0]["table"] == "Corner"
    assert [answer.status_code for answer in answers] == [200] * 30 + [429] * 10
    assert answers[-1].headers["Retry-After"] == "5"
    assert send(tablet, 0, "cola") == "duplicate"
    assert send(tablet, "a", "cola", kind="allergy", exclude=["egg"]) == "stored"
    assert send(other, 2, "wrap") == "stored"

    assert "tablet has 30 requests waiting" in owner.text("/console/tables")
    assert "30 done" in owner.submit("/console/tables", serial=31, with_earlier="true")
    assert [one["kind"] for one in waiting(manager)] == ["allergy", "allergy", "order"]
    assert send(tablet, 30, "cola") == "stored"


def test_huge_tickets_are_held_back_sooner(tablet):
    lines = [line("cola") | {"choices": ["x" * 100] * 15}] * 500
    bodies = (ticket(id) | {"lines": lines} for id in range(3))
    assert [tablet.http.post("/v1/tickets", json=b).status_code for b in bodies] == [200, 200, 429]


def test_done_tickets_give_way_but_not_to_another_tables(
    appliance, tablet, manager, stocked, monkeypatch
):
    monkeypatch.setattr("edge.bills.sql.tickets.KEPT", 10)
    monkeypatch.setattr("edge.bills.sql.tickets.KEPT_OF_EACH_DEVICE", 3)
    other = appliance.device("tablet", "Corner")
    for serial, device in enumerate([other] * 5 + [tablet] * 25, 1):
        send(device, serial, "cola")
        manager.put(f"/v1/tickets/{serial}", done=True)
    kept = [serial for (serial,) in stocked.rows("SELECT serial FROM tickets ORDER BY serial")]
    assert kept == [3, 4, 5, *range(21, 31)]
