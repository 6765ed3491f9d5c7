"""A printer that is off, out of paper or cut off loses no order. All against the stand-in."""

import json
import math
import os
import shutil
import signal
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

from edge.cli.launch import serving
from edge.core.errors import TryAgain
from edge.core.settings import now
from edge.db import Db
from edge.kitchen import link, spooler
from edge.kitchen.model.paper import Row
from edge.kitchen.model.printers import PrinterSetup
from edge.kitchen.sql import printers as queue
from edge.system.backup import repair
from edge.system.backup.tasks import SpareCopier
from firmware_sim.printer import StandInPrinter
from tests.kitchen.steps import printed, send, state_of, wait_for_trouble
from tests.support import eventually, line, maitre, set_clock

DISHES = ["Burger", "Wrap", "Satay"]


def send_three(tablet):
    for dish in DISHES:
        send(tablet, dish.lower())


def dishes_on(tickets):
    return [("COPY " * ("** COPY **" in t)) + d for t in tickets for d in DISHES if d in t]


def test_rounds_wait_for_a_printer_that_is_off_and_then_print_once_in_order(
    stocked, tablet, staff, printer
):
    printer.switch_off()
    send_three(tablet)
    wait_for_trouble(staff, printer, "unreachable")
    assert len(staff.get("/v1/kitchen")["waiting"]) == 3
    printer.switch_on()
    assert dishes_on(printed(stocked, printer)) == DISHES
    eventually(lambda: state_of(staff, printer)["trouble"] is None)


def test_printer_without_paper_is_sent_nothing_so_no_ticket_is_a_copy(
    stocked, tablet, staff, printer
):
    printer.paper_lines = 0
    send_three(tablet)
    wait_for_trouble(staff, printer, "no_paper")
    printer.load_paper()
    assert dishes_on(printed(stocked, printer)) == DISHES


def test_silent_printer_is_sent_no_ticket(stocked, tablet, staff, printer, monkeypatch):
    printer.is_silent = True
    with monkeypatch.context() as patch:
        patch.setattr(link, "ANSWER_WAIT_S", 0.05)
        send_three(tablet)
        wait_for_trouble(staff, printer, "silent")
    printer.is_silent = False
    assert dishes_on(printed(stocked, printer)) == DISHES


@pytest.mark.parametrize("lines", [1, 3])
def test_ticket_that_is_cut_off_prints_again_whole_as_a_copy(stocked, tablet, printer, lines):
    printer.cut_off_after_lines = lines
    send_three(tablet)
    assert dishes_on(printed(stocked, printer)) == ["COPY Burger", "Wrap", "Satay"]
    fragment, _, copy = printer.tickets[0].partition("** COPY **")
    assert len(fragment.splitlines()) == lines
    assert "Table 4" in copy


@pytest.mark.parametrize("answers_in_order", [True, False])
@pytest.mark.parametrize("is_switched_off", [True, False])
def test_paper_that_ends_in_a_ticket_gives_a_copy(
    stocked, tablet, staff, printer, answers_in_order, is_switched_off
):
    printer.paper_lines, printer.answers_in_order = 2, answers_in_order
    send(tablet, "burger")
    wait_for_trouble(staff, printer, "no_paper")
    if is_switched_off:  # and so it forgets the rest
        printer.switch_off()
    printer.load_paper()
    printer.switch_on()
    finished = [] if is_switched_off else ["Burger"]
    assert dishes_on(printed(stocked, printer)) == [*finished, "COPY Burger"]


def test_ticket_that_is_still_in_the_printers_buffer_does_not_count_as_printed(
    stocked, tablet, staff, printer, monkeypatch
):
    """Its real-time status stays good, since it has not come to the end of the paper yet."""
    printer.paper_lines = 2
    with monkeypatch.context() as patch:
        patch.setattr(printer, "_status", lambda n: 0x12)
        patch.setattr(link, "_PRINTING_S", 0.2)
        patch.setattr(link, "_BYTES_A_SECOND", math.inf)
        patch.setattr(link, "LOOK_AGAIN_S", 0.15)
        patch.setattr(spooler, "RETRY_S", 60)
        send(tablet, "burger")
        wait_for_trouble(staff, printer, "cut_off")
    assert stocked.rows("SELECT may_have_printed, done_at FROM print_jobs") == [(1, None)]


def test_dead_printer_holds_up_no_other_and_no_request(stocked, tablet, add_printer, monkeypatch):
    monkeypatch.setattr(link, "ANSWER_WAIT_S", 600)
    dead, bar = add_printer(), add_printer("Bar", ["bar"])
    dead.is_silent = True
    for _ in range(3):
        send(tablet, "burger", "cola")
    assert (len(printed(stocked, bar)), dead.text) == (3, "")


def test_waiting_tickets_survive_a_restart(stocked, start, tablet, staff, printer):
    printer.switch_off()
    send_three(tablet)
    wait_for_trouble(staff, printer, "unreachable")
    start()
    printer.switch_on()
    assert dishes_on(printed(stocked, printer)) == DISHES


def test_ticket_that_cannot_be_saved_as_done_is_not_printed_over_and_over(
    stocked, tablet, staff, printer, monkeypatch
):
    failures = []

    def full_disk(*_):
        failures.append(1)
        raise TryAgain("disk_trouble", "full")

    with monkeypatch.context() as patch:
        patch.setattr(queue, "finish", full_disk)
        send(tablet, "burger")
        eventually(lambda: len(failures) > 3)
        wait_for_trouble(staff, printer, "appliance")
    assert dishes_on(printed(stocked, printer)) == ["Burger"]


def test_round_is_not_stored_unless_its_ticket_is_queued(stocked, tablet, printer, monkeypatch):
    def full_disk(*_):
        raise TryAgain("disk_trouble", "full")

    body = {"id": "1", "kind": "order", "session": "a", "lines": [line("burger")]}
    with monkeypatch.context() as patch:
        patch.setattr(queue, "enqueue", full_disk)
        assert tablet.http.post("/v1/tickets", json=body).status_code == 503
    statuses = [tablet.call("POST", "/v1/tickets", body)["status"] for _ in range(2)]
    assert statuses == ["stored", "duplicate"]
    assert dishes_on(printed(stocked, printer)) == ["Burger"]


def test_ticket_that_prints_long_after_says_so(stocked, tablet, staff, printer, monkeypatch):
    printer.switch_off()
    set_clock(monkeypatch, "2027-01-01T23:50+00:00")
    send(tablet, "burger")
    wait_for_trouble(staff, printer, "unreachable")
    set_clock(monkeypatch, "2027-01-02T00:10+00:00")
    printer.switch_on()
    text = " ".join(printed(stocked, printer)[0].split())
    assert text.startswith("** DELAYED ** Sent 1 Jan 23:50, printed 2 Jan 00:10.")
    assert "COPY" not in text


def test_queue_is_bounded_and_keeps_the_newest(stocked, tablet, staff, printer, monkeypatch):
    monkeypatch.setattr(queue, "MOST_WAITING", 2)
    monkeypatch.setattr(queue, "KEPT_DONE", 1)
    printer.switch_off()
    send_three(tablet)
    printer.switch_on()
    assert dishes_on(printed(stocked, printer)) == DISHES[1:]
    assert len(stocked.rows("SELECT 1 FROM print_jobs")) == 1
    assert len(staff.get("/v1/kitchen")["waiting"]) == 3


def test_sigkill_in_the_middle_of_a_ticket_gives_a_copy_and_loses_no_other(stocked):
    token = stocked.pair("Table 4", "tablet")
    with StandInPrinter() as printer:
        with stocked.db.write() as tx:
            setup = PrinterSetup("Kitchen", printer.host, printer.port, frozenset({"kitchen"}))
            printer.id = queue.save_printer(tx, None, setup)
        printer.paper_lines, printer._status = 2, lambda n: 0x12  # it stalls, and says nothing
        with serving(stocked.folder, "127.0.0.1:0") as server:
            for dish in DISHES:
                body = {"id": dish, "kind": "order", "session": "a", "lines": [line(dish.lower())]}
                headers = {"Authorization": f"Bearer {token}"}
                sent = Request(f"{server.url}/v1/tickets", json.dumps(body).encode(), headers)
                build_opener(ProxyHandler({})).open(sent).close()
            eventually(lambda: printer.text)
            (worker,) = psutil.Process(server.pid).children()
            os.kill(worker.pid, signal.SIGKILL)
            printer.switch_off()
            printer.load_paper()
            printer.switch_on()
            assert dishes_on(printed(stocked, printer)) == ["COPY Burger", "Wrap", "Satay"]


def test_restore_prints_no_ticket_of_the_backups_time(stocked, tablet, staff, printer, tmp_path):
    def left_in(folder):
        with Db(folder) as db, db.read() as tx:
            return [(p.setup.name, p.waiting) for p in queue.printers(tx)]

    printer.switch_off()
    send_three(tablet)
    maitre("backup", "--out", backup := tmp_path / "backup.zip", "--data", stocked.folder)
    printer.switch_on()
    printed(stocked, printer)
    printer.switch_off()
    send(tablet, "burger")
    for folder, flags, expected in [
        (stocked.folder, ["--replace"], [("Kitchen", 1)]),  # the one that really waits
        (tmp_path / "blank", ["--replace"], [("Kitchen", 0)]),
        (tmp_path / "new", ["--new-store"], []),
    ]:
        maitre("restore", backup, "--data", folder, *flags)
        assert left_in(folder) == expected


def test_ticket_that_a_repair_brings_back_from_the_spare_is_a_copy(stocked, tmp_path):
    with stocked.db.write() as tx:
        id = queue.save_printer(tx, None, PrinterSetup("Kitchen", "127.0.0.1"))
        queue.enqueue(tx, id, (Row("1 x Burger"),), now())
    SpareCopier(stocked.db).run(is_last=True)
    folder = tmp_path / "damaged"
    shutil.copytree(stocked.folder / "spare", folder / "spare")
    (folder / "maitre.db").write_bytes(bytes(8192))
    repair.repair_database(folder)
    with Db(folder) as db, db.read() as tx:
        assert queue.next_job(tx, id).may_have_printed
