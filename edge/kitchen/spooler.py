"""One thread for each printer, so that a dead one holds up no other and no request."""

import logging
import threading

from edge.core import priority
from edge.db import Db
from edge.kitchen import encoding, link
from edge.kitchen.link import NotPrinted
from edge.kitchen.model import paper
from edge.kitchen.model.printers import Trouble
from edge.kitchen.sql import printers as sql
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import REQUEST_WAIT_S, ConfigSnapshot

RETRY_S = 2.0
_LONGEST_RETRY_S = 120.0

log = logging.getLogger(__name__)


class Spooler:
    """Prints one printer's queue in order. A job that fails is tried until it prints."""

    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig], printer: int) -> None:
        self._db, self._config, self._printer = db, config, printer
        self.trouble: Trouble | None = None
        self._printed: int | None = None  # a job that is on paper, and not yet saved as done
        self._spoilt = 0  # tries in a row that may have used paper
        self._bell, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._serve, name=f"printer {printer}", daemon=True)
        self._thread.start()

    def note_work(self) -> None:
        if not self.trouble:
            self._bell.set()

    def retry(self) -> None:
        self._bell.set()

    def stop(self) -> None:
        self._stopping.set()
        self._bell.set()

    def join(self) -> None:
        self._thread.join(2 * link.ANSWER_WAIT_S)

    def _serve(self) -> None:
        priority.never_interrupt()
        while not self._stopping.is_set():
            self._bell.clear()
            try:
                self._empty_queue()
                self.trouble, self._spoilt = None, 0
            except NotPrinted as failure:
                if failure.trouble is not self.trouble:
                    log.warning("Printer %s: %s", self._printer, failure.trouble.advice)
                self.trouble = failure.trouble
            except Exception:
                if self.trouble is not Trouble.APPLIANCE:
                    log.exception("Printer %s: printing will be tried again", self._printer)
                self.trouble = Trouble.APPLIANCE
            if not self._stopping.is_set():
                self._bell.wait(self._retry_s if self.trouble else None)

    def _empty_queue(self) -> None:
        try:
            while not self._stopping.is_set() and self._print_next():
                self.trouble = None
        except NotPrinted:
            if not self._pass_on():
                raise

    def _pass_on(self) -> bool:
        with self._db.read() as tx:
            if sql.stand_in(tx, self._printer) is None:
                return False
        with self._db.write(REQUEST_WAIT_S, urgent=True) as tx:
            if target := sql.stand_in(tx, self._printer):
                sql.move(tx, self._printer, target)
        return target is not None

    @property
    def _retry_s(self) -> float:
        """A printer that fails in every ticket must not use up its roll on copies."""
        return min(RETRY_S * 2.0 ** min(max(self._spoilt - 1, 0), 10), _LONGEST_RETRY_S)

    def _print_next(self) -> bool:
        """False when nothing waits."""
        self._save_printed()
        with self._db.read() as tx:
            if (job := sql.next_job(tx, self._printer)) is None:
                return False
        config = self._config.current
        marks = paper.marks(
            job.may_have_printed, job.queued_at, config.clock.now(), config.settings
        )
        data = encoding.encoded((*marks, *job.slip), job.setup)
        with link.ready(job.setup, self._stopping) as printer:
            # On disk before the first byte, so that after a power cut it prints as a copy.
            with self._db.write(REQUEST_WAIT_S, urgent=True) as tx:
                if not sql.begin(tx, self._printer, job):
                    return True
            self._spoilt += 1
            printer.print(data)
            self._printed, self._spoilt = job.serial, 0
        self._save_printed()
        return True

    def _save_printed(self) -> None:
        if self._printed is not None:
            with self._db.write(REQUEST_WAIT_S, urgent=True) as tx:
                sql.finish(tx, self._printed, self._config.current.clock.now())
                sql.set_stand_in(tx, self._printer, None)
            self._printed = None
