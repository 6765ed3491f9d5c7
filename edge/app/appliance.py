"""The running appliance: its parts, its background work, and the use cases that span them."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Protocol, TypeVar

import msgspec

from edge.access.accounts import Accounts
from edge.access.devices import Pairing, Presence
from edge.access.model import Device, Role
from edge.access.throttle import LoginThrottle
from edge.app.managing import Managing
from edge.bills.service import Floor
from edge.core.clock import Clocks
from edge.core.decoding import StatedTime
from edge.core.errors import MaitreError
from edge.db import Tx, read_only
from edge.db.database import Db
from edge.fleet.member.release_watch import ReleaseWatch
from edge.fleet.member.service import FleetLink
from edge.impressions.model import Impression
from edge.impressions.service import ImpressionLog
from edge.impressions.tasks import Pruner
from edge.menu.sql import photos
from edge.reports.tasks import GuardrailMonitor
from edge.runtime.snapshots import REQUEST_WAIT_S, LiveSetup
from edge.runtime.tasks import PeriodicTask
from edge.sales.booking import drafts
from edge.sales.model.uploads import Result
from edge.sales.order_intake import OrderIntake
from edge.sales.redating import Redating
from edge.sales.session_intake import SessionIntake
from edge.sequencing.choice_learner import ChoiceLearner
from edge.sequencing.correlation_learner import CorrelationLearner
from edge.sequencing.service import Sequences
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.lanes import Lanes
from edge.suggesting.learners import OrderLearner, TableLearner
from edge.suggesting.service import Suggester
from edge.system.backup import repair
from edge.system.backup.tasks import SpareKeeper
from edge.system.health.sensors import PowerWatch
from edge.system.timekeeping import Timekeeper

# Suggestions wait this long for the model and the learners, then come from the fallbacks.
WARM_UP_S = 3.0

T = TypeVar("T")


class Wait(Protocol):
    """How a caller waits for its write: a thread blocks, and a request leaves the event loop."""

    def __call__(self, future: Future[T], /) -> T: ...


class Appliance:
    def __init__(self, db: Db) -> None:
        self.db = db
        self.setup = LiveSetup(db)
        self.clock = self.setup.current.clock
        self._timekeeper = Timekeeper(db, self.setup)
        self.redating = Redating(db, self.setup)
        self.correlation_learner = CorrelationLearner(db, self.setup)
        self.choice_learner = ChoiceLearner(db, self.setup)
        self.sequences = Sequences(db, self.setup, self.correlation_learner, self.choice_learner)
        self._offers = ImpressionLog(db)
        self.model = ActiveModel(db, self.setup, repair.repair_model)
        orders, tables = (kind(db, self.setup, self.model) for kind in (OrderLearner, TableLearner))
        self.suggester = Suggester(self.setup, self.model, orders, tables, self._offers)
        self._orders, self._is_warm, self._warm_by = orders, False, 0.0
        self._spare = SpareKeeper(db)
        self.lanes = Lanes(self.suggester)
        self.floor, self.presence = Floor(db, self.setup), Presence(db, self.clock)
        self.accounts = Accounts(db, self.setup, LoginThrottle())
        self.managing = Managing(db, self.setup, self._relearn)
        self.pairing = Pairing(self.setup, LoginThrottle())
        self.fleet = FleetLink(db, self.setup, self.model, lambda: self.problems)
        self._releases = ReleaseWatch(db, self.setup, self.model)
        # A thread each, so that a slow one never holds up a revoked token or a sold-out dish.
        self._correlating = PeriodicTask(
            "correlating sessions", self.correlation_learner.run, low_priority=True
        )
        self._counting = PeriodicTask("counting orders", orders.run, low_priority=True)
        self._loading = (
            self._correlating,
            self._counting,
            PeriodicTask("counting sessions", tables.run, low_priority=True),
            PeriodicTask("learning from choices", self.choice_learner.run, low_priority=True),
            PeriodicTask("loading the setup", self.setup.refresh),
            PeriodicTask("keeping time", self._timekeeper.run),
            PeriodicTask("loading the model", self.model.run),
            PeriodicTask("saving what was shown", self._if_writable(self._save_what_is_due)),
            PeriodicTask("watching over releases", self._releases.run),
            PeriodicTask("watching the power", self._if_writable(PowerWatch(db.folder).run)),
            PeriodicTask("joining the fleet", self.fleet.run),
        )
        self._chores = (
            *self._loading,
            PeriodicTask(
                "watching for harm", GuardrailMonitor(db, self.setup).run, low_priority=True
            ),
            PeriodicTask("checking orders for allergens", self.floor.run),
            PeriodicTask("correcting times", self._if_writable(self.redating.run)),
            PeriodicTask(
                "clearing up after an import",
                self._if_writable(partial(drafts.clear_up, db)),
                low_priority=True,
            ),
            PeriodicTask("pruning the logs", self._if_writable(Pruner(db).run)),
            PeriodicTask(
                "keeping a spare copy", self._if_writable(self._spare.run), low_priority=True
            ),
        )

    def start(self, wait_s: float = WARM_UP_S) -> None:
        self._warm_by, deadline = time.monotonic() + WARM_UP_S, time.monotonic() + wait_s
        with suppress(MaitreError, OSError):  # on a full disk, the next start will see to it
            self._releases.review_crash()
        for chore in self._chores:
            chore.start()
        while not self.is_warm and time.monotonic() < deadline:
            time.sleep(0.005)

    def stop(self) -> None:
        for chore in self._chores:
            chore.stop()
        self.fleet.stop()
        for part in (self.sequences, self._offers, self.choice_learner.standing, self.presence):
            with suppress(MaitreError):
                part.save()
        with suppress(MaitreError, OSError):
            self._spare.run(is_last=True)

    @property
    def is_worth_waiting_for(self) -> bool:
        return not self.is_warm and time.monotonic() < self._warm_by

    @property
    def is_warm(self) -> bool:
        """From then on, the same question gets the same answer."""
        if not self._is_warm and all(chore.ran_once.is_set() for chore in self._loading):
            self._counting.wake()  # to take up the baskets that came with the model
            self._is_warm = self._orders.follows_the_model or bool(self._counting.problem)
        return self._is_warm

    @property
    def problems(self) -> list[str]:
        """Without details, since anyone may ask. The log has those."""
        return [*self.problems_but_the_clock, *filter(None, [self._timekeeper.problem])]

    @property
    def problems_but_the_clock(self) -> list[str]:
        mended = repair.notices(self.db.folder)
        damage = self.db.damage() and "the database is damaged, and has not been mended"
        disk = read_only.PROBLEM if self.db.is_read_only else None
        return [*self.faults, *mended, *filter(None, [disk, damage, self.model.misfit])]

    @property
    def faults(self) -> list[str]:
        """Those of the problems that are the software's own."""
        failing = [f"{chore.name} is failing" for chore in self._chores if chore.problem]
        return [*failing, *filter(None, [self.model.fault])]

    def clocks(self, device: Device, sent_at: StatedTime | None) -> Clocks:
        sent = self.setup.current.settings.to_utc(sent_at.value) if sent_at else None
        return self.clock.read(device.id, sent, weight=2 if device.role is Role.BOARD else 1)

    def take_sessions(
        self,
        device: Device,
        records: Sequence[msgspec.Raw],
        sent_at: StatedTime | None,
        wait: Wait = Future.result,
    ) -> list[Result]:
        settings, clocks = self.setup.current.settings, self.clocks(device, sent_at)

        def take(tx: Tx) -> list[Result]:
            self.sequences.write_unsaved(tx, device.id)
            watched = self.redating.watched(tx, "session", clocks, records)
            return SessionIntake(tx, settings, device.id, clocks).take_all(watched)

        results = wait(self.db.submit(take, REQUEST_WAIT_S))
        self._correlating.wake()
        return results

    def take_orders(
        self,
        device: Device,
        records: Sequence[msgspec.Raw],
        sent_at: StatedTime | None,
        wait: Wait = Future.result,
    ) -> list[Result]:
        settings, clocks = self.setup.current.settings, self.clocks(device, sent_at)

        def take(tx: Tx) -> tuple[list[Impression], OrderIntake, list[Result]]:
            offers, intake = self._offers.write(tx), OrderIntake(tx, settings, device.id, clocks)
            watched = self.redating.watched(tx, "order", clocks, records)
            return offers, intake, intake.take_all(watched)

        offers, intake, results = wait(self.db.submit(take, REQUEST_WAIT_S))
        self._offers.forget(offers)
        self._counting.wake()
        self.lanes.finish(intake.finished_today)
        return results

    def photo(self, id: str) -> bytes:
        with self.db.read() as tx:
            return photos.jpeg(tx, id)

    def _if_writable(self, job: Callable[[], None]) -> Callable[[], None]:
        return lambda: None if self.db.is_read_only else job()

    def _relearn(self) -> None:
        self.correlation_learner.run()
        self.choice_learner.run()

    def _save_what_is_due(self) -> None:
        self.sequences.save()
        self._offers.save_if_due()
        self.choice_learner.standing.save_if_due()
        self.presence.save_if_due()
