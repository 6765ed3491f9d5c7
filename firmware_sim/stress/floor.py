"""What a stress run with staff has besides its devices: their shift, a printer, and the audit."""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle

from firmware_sim.link import Json, Link, Offline, Refused
from firmware_sim.picking import Picker
from firmware_sim.printer import StandInPrinter
from firmware_sim.stress.audit import PATIENCE_S
from firmware_sim.stress.bill_audit import Evidence
from firmware_sim.stress.room import Room
from firmware_sim.stress.shift import Notes, NotingStaff
from firmware_sim.stress.tables import STEPS, TableCaller, keeps_tab, table_name

_PRINTER = "Stress printer"
_READ_AGAIN = 1_000  # of the latest bills. The appliance forgets old ones.
_PACE = 0.6  # of the time between a table's rounds
_BREAKDOWNS, _BROKEN_SHARE = 3, 0.3
_CUT_OFF_WITHIN = 12  # lines


class Floor:
    def __init__(self, menu: Json, tablets: int, visit_s: float, token: str) -> None:
        """`token` is for the staff."""
        tables = {table_name(n): keeps_tab(n) for n in range(1, tablets + 1)}
        self.picker, self.token = Picker(menu), token
        self.staff = NotingStaff(tables, self.picker, random.Random(0), _PACE * visit_s / STEPS)
        self.staff.notes = Notes()
        self.printer: StandInPrinter | None = None
        self._printer_id = 0

    def open(self, link: Link) -> None:
        """Whatever an interrupted run left at these tables is none of this run's."""
        self.staff.close_up(link)
        self.staff.notes = Notes()

    @contextmanager
    def printing(self, link: Link) -> Iterator[None]:
        for printer in link.get("/v1/printers")["printers"]:
            if printer["setup"]["name"] == _PRINTER:
                link.send("DELETE", f"/v1/printers/{printer['id']}", {})
        with StandInPrinter() as self.printer:
            address = {"host": self.printer.host, "port": self.printer.port}
            setup = {"name": _PRINTER, "stations": ["kitchen", "bar"]} | address
            self._printer_id = link.send("POST", "/v1/printers", setup)["id"]
            try:
                yield
            finally:
                with suppress(Offline):
                    link.send("DELETE", f"/v1/printers/{self._printer_id}", {})

    async def break_printer(self, room: Room) -> None:
        """In each way in turn, until it is cancelled."""
        if not (printer := self.printer):
            return
        dice, turn_s = random.Random(0), min(room.ends_s / (_BREAKDOWNS + 1), 15)
        for how in cycle(("cut off", "out of paper", "switched off")):
            await asyncio.sleep(turn_s * (1 - _BROKEN_SHARE))
            room.log.faults[f"printers {how}"] += 1
            try:
                if how == "cut off":
                    printer.cut_off_after_lines = dice.randint(1, _CUT_OFF_WITHIN)
                elif how == "out of paper":
                    printer.paper_lines = dice.randint(1, _CUT_OFF_WITHIN)
                else:
                    await asyncio.to_thread(printer.switch_off)
                await asyncio.sleep(turn_s * _BROKEN_SHARE)
            finally:
                printer.load_paper()
                printer.switch_on()

    def close(self, link: Link, tables: Sequence[TableCaller]) -> Evidence:
        self.staff.close_up(link)
        rounds = {
            table_name(table.number): [s for s in table.acknowledged if s.ticket["kind"] == "order"]
            for table in tables
        }
        return Evidence(rounds, self.staff.notes, list(self._bills(link)), self._paper(link))

    def _bills(self, link: Link) -> Iterator[Json]:
        notes = self.staff.notes
        for age, id in enumerate(sorted(notes.tables, reverse=True)):
            bill = notes.closed.get(id) if age >= _READ_AGAIN else None
            with suppress(Refused):  # the audit will miss its rounds
                bill = bill or link.get(f"/v1/bills/{id}")
            if bill and bill["lines"]:
                yield bill

    def _paper(self, link: Link) -> list[str] | None:
        """Once the queue is empty, or has stopped getting shorter."""
        if not self.printer:
            return None
        self.printer.switch_on()
        path, fewest, deadline = f"/v1/printers/{self._printer_id}/retry", None, 0.0
        while waiting := link.send("POST", path, {})["waiting"]:
            if fewest is None or waiting < fewest:
                fewest, deadline = waiting, time.monotonic() + PATIENCE_S
            if time.monotonic() > deadline:
                break
            time.sleep(0.2)
        return list(self.printer.tickets)
