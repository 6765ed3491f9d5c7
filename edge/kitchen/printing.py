"""What requests ask of the printers. None of it waits for one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from msgspec import structs

from edge.bills.model.bills import Bill
from edge.bills.sql import bills
from edge.core.errors import BadInput, NotFound
from edge.core.wording import counted
from edge.db import Db, Tx, changes
from edge.kitchen.model import paper, pro_forma
from edge.kitchen.model.paper import Slip
from edge.kitchen.model.printers import MOST_PRINTERS, Printer, PrinterSetup
from edge.kitchen.spooler import Spooler
from edge.kitchen.sql import printers as sql
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import REQUEST_WAIT_S, ConfigSnapshot


class Printing:
    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig]) -> None:
        self._db, self._config = db, config
        self._spoolers: dict[int, Spooler] = {}
        self._stored: tuple[Printer, ...] = ()
        self._lock, self._is_stopped = threading.Lock(), False

    @property
    def printers(self) -> tuple[Printer, ...]:
        """From memory. A printer is in trouble only while something waits for it."""
        return tuple(map(self._as_it_stands, self._stored))

    @property
    def for_bills(self) -> list[Printer]:
        return [printer for printer in self.printers if printer.setup.prints_bills]

    def run(self) -> None:
        """After a commit: gives each printer a spooler, and wakes those that have work."""
        with self._lock:
            if self._is_stopped:
                return
            with self._db.read() as tx:
                self._stored = tuple(sql.printers(tx))
            for id in self._spoolers.keys() - {printer.id for printer in self._stored}:
                self._spoolers.pop(id).stop()
            for printer in self._stored:
                if printer.id not in self._spoolers:
                    self._spoolers[printer.id] = Spooler(self._db, self._config, printer.id)
                elif printer.waiting:
                    self._spoolers[printer.id].note_work()

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
        for spooler in self._spoolers.values():
            spooler.stop()
        for spooler in self._spoolers.values():
            spooler.join()

    def printer(self, id: int) -> Printer:
        if found := next((printer for printer in self.printers if printer.id == id), None):
            return found
        raise _no_printer()

    def save(self, who: str, setup: PrinterSetup, id: int | None = None) -> Printer:
        """Without an `id`, it adds a printer."""
        setup = setup.checked()
        with self._change(id) as tx:
            others = sql.setups(tx)
            before = others.pop(id, None) if id else None
            _require_room_for(setup, list(others.values()))
            if setup != before:
                id = sql.save_printer(tx, id, setup)
                self._log(tx, who, f"Printer {setup.name}: {setup.in_words()}.")
        assert id
        return self.printer(id)

    def remove(self, who: str, id: int) -> None:
        with self._change(id) as tx:
            self._log(tx, who, f"Removed the printer {sql.setups(tx)[id].name}.")
            sql.remove_printer(tx, id)

    def print_test(self, id: int) -> None:
        with self._change(id) as tx:
            sql.set_stand_in(tx, id, None)  # or it would come out of another printer
            self._enqueue_once(tx, id, paper.sample(sql.setups(tx)[id]))

    def print_bill(self, bill: int, id: int | None = None) -> Printer:
        """A pro-forma bill. Without an `id`, at a printer for bills, and one that works if any."""
        printer = self.printer(id) if id else self._printer_for_bills()
        with self._change(printer.id) as tx:
            settings = self._config.current.settings
            slip = pro_forma.slip_for(_whole(tx, bill), settings, self._now())
            self._enqueue_once(tx, printer.id, slip)
        return self.printer(printer.id)

    def retry(self, id: int) -> None:
        if spooler := self._spoolers.get(self.printer(id).id):
            spooler.retry()

    def dismiss(self, who: str, id: int, up_to: int) -> int:
        """Only as far as `up_to`, so that no ticket goes that the person has not heard of."""
        with self._change(id) as tx:
            if count := sql.dismiss(tx, id, up_to, self._now()):
                name, tickets = sql.setups(tx)[id].name, counted(count, "ticket")
                self._log(tx, who, f"Dismissed {tickets} that the printer {name} had not printed.")
        return count

    def move(self, who: str, id: int, target: int) -> int:
        """What waits for one printer goes to another, and so does what it fails to print later."""
        if self.printer(id).id == target:
            return 0
        with self._change(id, target) as tx:
            if count := sql.move(tx, id, target):
                old, new = (sql.setups(tx)[printer].name for printer in (id, target))
                self._log(
                    tx, who, f"Sent {counted(count, 'ticket')} from the printer {old} to {new}."
                )
            sql.set_stand_in(tx, target, None)  # so that no ticket goes round in a circle
            sql.set_stand_in(tx, id, target)
        return count

    def _as_it_stands(self, printer: Printer) -> Printer:
        if not (spooler := self._spoolers.get(printer.id)):
            return printer
        return structs.replace(printer, trouble=spooler.trouble if printer.waiting else None)

    def _printer_for_bills(self) -> Printer:
        if not (printers := self.for_bills):
            raise BadInput("no_bill_printer", "no printer is set up to print bills")
        return min(printers, key=lambda printer: printer.trouble is not None)

    @contextmanager
    def _change(self, *ids: int | None) -> Iterator[Tx]:
        """A write about these printers, after which they try again at once."""
        named = [id for id in ids if id]
        with self._db.write(REQUEST_WAIT_S, urgent=True) as tx:
            if not sql.setups(tx).keys() >= {*named}:
                raise _no_printer()
            yield tx
        self.run()
        for spooler in filter(None, map(self._spoolers.get, named)):
            spooler.retry()

    def _enqueue_once(self, tx: Tx, id: int, slip: Slip) -> None:
        """People press again when nothing comes out."""
        if not sql.is_waiting(tx, id, slip):
            sql.enqueue(tx, id, slip, self._now())

    def _log(self, tx: Tx, who: str, what: str) -> None:
        changes.log(tx, self._now(), who, what)

    def _now(self) -> datetime:
        return self._config.current.clock.now()


def _whole(tx: Tx, id: int) -> Bill:
    """A merged bill has no lines left, and would print as nothing to pay."""
    bill = bills.by_id(tx, id)
    return _whole(tx, bill.merged_into) if bill.merged_into else bill


def _no_printer() -> NotFound:
    return NotFound("unknown_printer", "there is no such printer", field="id")


def _require_room_for(setup: PrinterSetup, others: list[PrinterSetup]) -> None:
    if len(others) >= MOST_PRINTERS:
        raise BadInput("too_many_printers", "there may be at most {n} printers", n=MOST_PRINTERS)
    for other in others:
        if (other.host, other.port) == (setup.host, setup.port):
            raise BadInput(
                "printer_address_taken",
                "the printer {name} has that address; one printer can serve several stations",
                field="host",
                name=other.name,
            )
        if other.name.casefold() == setup.name.casefold():
            raise BadInput(
                "printer_name_taken",
                "a printer is called {name} already",
                field="name",
                name=other.name,
            )
