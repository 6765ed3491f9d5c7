"""Setting a printer up, and what people see and do when it does not print."""

import pytest

from edge.core.errors import BadInput
from edge.kitchen.model.printers import PrinterSetup
from firmware_sim.printer import StandInPrinter
from tests.kitchen.steps import printed, send, state_of, wait_for_trouble
from tests.support import eventually

ALERT = "Kitchen: 1 ticket not printed. It is out of paper."


@pytest.fixture
def stuck(tablet, staff, printer):
    printer.paper_lines = 0
    send(tablet, "burger")
    wait_for_trouble(staff, printer, "no_paper")
    return printer


@pytest.mark.parametrize(
    ("typed", "host"),
    [(" 192.168.001.050 ", "192.168.1.50"), ("10.0.0.100", "10.0.0.100"), ("Pass.LAN", "pass.lan")],
)
def test_address_as_a_printers_status_page_writes_it_is_the_same_address(typed, host):
    assert PrinterSetup("Pass", typed).checked().host == host


@pytest.mark.parametrize(
    "typed", ["", "192.168.1", "192.168.1.256", "192.168.1.5:9100", "http://pass", "a b", "0.0.0.0"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(BadInput, match="is not an address"):
        PrinterSetup("Pass", typed).checked()


def test_manager_adds_tests_changes_and_removes_a_printer(owner, staff):
    with StandInPrinter() as printer:
        form = {"name": "Pass", "host": printer.host, "port": printer.port, "stations": ["bar"]}
        assert "It prints bar tickets." in owner.submit("/console/stations/printer", **form)
        twice = owner.post("/console/stations/printer", **form | {"name": "Other"})
        assert (twice.status_code, "The printer Pass has that address" in twice.text) == (422, True)
        owner.submit("/console/stations/printer/test", id=1)
        assert "TEST PRINT" in eventually(lambda: printer.tickets)[0]
        page = owner.submit("/console/stations/printer", id=1, prints_bills="true", **form)
        assert "It prints bar tickets, bills." in page
        owner.submit("/console/stations/printer/remove", id=1)
    assert staff.get("/v1/printers") == {"printers": []}
    assert "Removed the printer Pass." in owner.text("/console/changes")


def test_ticket_that_did_not_print_raises_an_alert_until_it_has(appliance, owner, manager, stuck):
    pages = "", "/health", "/kitchen", "/kitchen?station=kitchen", "/stations"
    assert [page for page in pages if ALERT not in owner.text(f"/console{page}")] == []
    assert ALERT not in owner.text("/console/kitchen?station=bar")
    assert "maitre_printers_in_trouble 1.0" in manager.http.get("/metrics").text
    stuck.load_paper()
    eventually(lambda: "maitre_print_jobs_waiting 0.0" in manager.http.get("/metrics").text)
    assert [page for page in pages if "not printed" in owner.text(f"/console{page}")] == []


def test_staff_retry_at_once(cook, stocked, tablet, staff, printer, monkeypatch):
    monkeypatch.setattr("edge.kitchen.spooler.RETRY_S", 600)
    printer.switch_off()
    send(tablet, "burger")
    wait_for_trouble(staff, printer, "unreachable")
    printer.switch_on()
    cook.submit("/console/printing", id=printer.id, remedy="retry", back="/console/kitchen")
    assert len(printed(stocked, printer)) == 1


def test_staff_send_waiting_tickets_to_another_printer(cook, stocked, add_printer, stuck):
    bar = add_printer("Bar", ["bar"], columns=32)
    assert "Print at Bar" in cook.text("/console/kitchen")
    form = {"id": stuck.id, "remedy": "move", "to": bar.id, "back": "/console/kitchen"}
    assert "1 ticket sent to Bar." in cook.submit("/console/printing", **form)
    assert "0 tickets sent" in cook.submit("/console/printing", **form)
    stuck.load_paper()
    (ticket,) = printed(stocked, bar)
    assert ("KITCHEN #1" in ticket, "COPY" in ticket, stuck.text) == (True, False, "")
    assert cook.post("/console/printing", **form | {"back": "//elsewhere"}).status_code == 422


def test_later_tickets_follow_to_the_other_printer_until_their_own_works(
    stocked, tablet, staff, owner, add_printer, stuck
):
    bar = add_printer("Bar", ["bar"])
    assert staff.call("POST", f"/v1/printers/{stuck.id}/move", {"to": bar.id})["stand_in"] == bar.id
    send(tablet, "wrap")
    eventually(lambda: len(bar.tickets) == 2)
    assert "until it works" in owner.text("/console/stations")
    stuck.load_paper()
    send(tablet, "burger")
    assert (len(printed(stocked, stuck)), len(bar.tickets)) == (1, 2)
    stuck.paper_lines = 0
    send(tablet, "wrap")
    wait_for_trouble(staff, stuck, "no_paper")


def test_tickets_follow_to_the_other_printer_after_a_restart_until_that_is_removed(
    appliance, start, stocked, staff, add_printer, stuck
):
    bar = add_printer("Bar", ["bar"])
    staff.call("POST", f"/v1/printers/{stuck.id}/move", {"to": bar.id})
    printed(stocked, bar)
    again = start()
    send(again.device("tablet", "Table 4"), "wrap")
    eventually(lambda: len(bar.tickets) == 2)
    again.printing.remove("owner", bar.id)
    assert again.printing.printer(stuck.id).stand_in is None
    again.printing.stop()


def test_ticket_sent_to_a_printer_that_had_its_own_is_a_copy(stocked, tablet, staff, add_printer):
    grill, hatch = add_printer("Grill"), add_printer("Hatch")
    grill.paper_lines = 0
    send(tablet, "burger")
    printed(stocked, hatch)
    staff.call("POST", f"/v1/printers/{grill.id}/move", {"to": hatch.id})
    assert ["COPY" in ticket for ticket in printed(stocked, hatch)] == [False, True]


def test_dismissing_spares_a_ticket_that_came_since(stocked, tablet, staff, owner, stuck):
    seen = state_of(staff, stuck)["last_waiting"]
    send(tablet, "wrap")
    staff.call("POST", f"/v1/printers/{stuck.id}/dismiss", {"up_to": seen})
    stuck.load_paper()
    assert [ticket.split()[-1] for ticket in printed(stocked, stuck)] == ["Wrap"]
    assert "Dismissed 1 ticket" in owner.text("/console/changes")


def test_waiting_tickets_follow_a_corrected_address(stocked, manager, stuck):
    with StandInPrinter() as new:
        new.id = stuck.id
        manager.put(f"/v1/printers/{new.id}", name="Kitchen", host=new.host, port=new.port)
        assert "Burger" in printed(stocked, new)[0]
