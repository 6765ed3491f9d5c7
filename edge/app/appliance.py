"""The running appliance: its parts, its background work, and the use cases that span them."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import IO, Concatenate, ParamSpec, Protocol, TypeVar

import msgspec

from edge.access.accounts import Accounts
from edge.access.devices import Pairing, Presence
from edge.access.model import Device, Role
from edge.access.snapshot import AccessConfig
from edge.alerts.watch import Watch
from edge.app.problems import Lookout
from edge.bills.service import Floor
from edge.bills.settling import BilledIntake
from edge.boards.service import Boards
from edge.core.clock import Clock, Clocks
from edge.core.decoding import StatedTime
from edge.core.errors import MaitreError
from edge.core.settings import Settings
from edge.db import Db, Tx, read_only
from edge.experiments import margins
from edge.experiments.service import Experiments, Periods
from edge.fleet.member.membership import ACCEPTED_MENU
from edge.fleet.member.release_watch import ReleaseWatch
from edge.fleet.member.service import FleetLink
from edge.fleet.office.database import SERVES_NO_GUESTS
from edge.fleet.office.service import HeadOffice
from edge.importing.links.polling import Poller
from edge.importing.uploads import staging
from edge.impressions.model import AnyImpression
from edge.impressions.service import ImpressionLog
from edge.impressions.tasks import Pruner
from edge.kitchen.announcing import announce
from edge.kitchen.printing import Printing
from edge.kitchen.screens import Screens
from edge.lanes import sql as lanes_sql
from edge.lanes.finishing import TillIntake
from edge.lanes.service import Lanes
from edge.lanes.till_items import TillItems
from edge.lanes.units import TillUnits
from edge.menu.service import Editor
from edge.menu.snapshot import MenuConfig, MenuLoader
from edge.reports.latest import Verdicts
from edge.reports.tasks import GuardrailMonitor
from edge.reviews.service import Quotes
from edge.runtime.snapshots import REQUEST_WAIT_S, ConfigSnapshot, Snapshots
from edge.runtime.tasks import PeriodicTask, Runtime, TaskLane
from edge.sales.booking import drafts
from edge.sales.intake import Batch
from edge.sales.model.uploads import Result
from edge.sales.pricing import iso_devices
from edge.sales.redating import Redating
from edge.sequencing.choice_learner import ChoiceLearner
from edge.sequencing.correlation_learner import CorrelationLearner
from edge.sequencing.service import Sequences
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.learners import OrderLearner, TableLearner, for_tablets
from edge.suggesting.service import Suggester
from edge.suggesting.uplift_learner import CARS, TABLES, UpliftLearner
from edge.system.backup import repair
from edge.system.backup.tasks import SpareCopier
from edge.system.health.sensors import PowerWatch
from edge.system.timekeeping import Timekeeper
from edge.tills import sql as tills_sql
from edge.tills.service import Host, TillFeed
from edge.weather import sql as weather_sql

# Suggestions wait this long for the model and the learners, then come from the fallbacks.
WARM_UP_S = 3.0

P = ParamSpec("P")
T = TypeVar("T")


class Wait(Protocol):
    """How a caller waits for its write: a thread blocks, and a request leaves the event loop."""

    def __call__(self, future: Future[T], /) -> T: ...


class Appliance:
    def __init__(self, db: Db, feed: TillFeed | None = None) -> None:
        """`feed` is that of the appliance which this one replaces."""
        self.db = db
        self.clock = clock = Clock()
        self.snapshots = group = Snapshots(db)
        self.access = ConfigSnapshot[AccessConfig](group, partial(AccessConfig.load, clock))
        self.config = config = ConfigSnapshot[MenuConfig](group, MenuLoader(clock))
        self.periods = periods = ConfigSnapshot[Periods](group, partial(Periods.load, clock))
        self.weather = ConfigSnapshot(group, weather_sql.current)
        self.quotes = ConfigSnapshot(group, Quotes.load)

        self.accounts, self.pairing = Accounts(db, self.access), Pairing(self.access)
        self.presence, self.floor = Presence(db, clock), Floor(db, config)
        self.floor.listeners.append(partial(announce, config))
        self.screens, self.printing = Screens(db, self.floor, clock), Printing(db, config)
        self.experiments = Experiments(periods, self._relearn)
        self.redating = Redating(db, self.settings, clock)
        self.correlation_learner = CorrelationLearner(db, config, periods)
        self.choice_learner = ChoiceLearner(db, config, periods)
        self.sequences = Sequences(
            db, config, periods, self.correlation_learner, self.choice_learner, self.redating
        )
        self.boards = Boards(group, config, periods, self.choice_learner.plan)
        self.model = model = ActiveModel(group, config, repair.repair_model)
        self._impressions = ImpressionLog(db)
        self._orders = OrderLearner(db, config, model)
        self._tables = TableLearner(db, config, model)
        uplift = partial(UpliftLearner, db, config, periods)
        self._uplifts = (
            uplift(CARS, lambda: self._orders.learned),
            uplift(TABLES, partial(for_tablets, self._orders, self._tables)),
        )
        self.suggester = Suggester(
            config, periods, self.weather, model, *self._uplifts, self._impressions
        )
        self.downloads: dict[int, IO[bytes]] = {}  # by job, a backup that the console has made
        self.till_items = TillItems(group, clock)
        self.till_units = TillUnits(self.read(iso_devices))
        self.tax = ConfigSnapshot(group, lanes_sql.tax)
        self.lanes = Lanes(self.suggester, self.till_items, clock)
        feed_setup = ConfigSnapshot(group, tills_sql.setup)
        self._feeds_host = Host(db, feed_setup, config, self.lanes, self._store_fed)
        self.feed = feed or TillFeed(self._feeds_host)
        self.till_link = Poller(db)
        self.fleet = FleetLink(
            db,
            config,
            model,
            lambda: self.problems,
            self.choice_learner.summary,
            lambda: self.lookout.problems(),
        )
        self.lookout: Lookout = Lookout(db, config, periods, self.fleet, self.feed, self.till_link)
        self.head_office = HeadOffice(db.folder)
        self.is_only_office = bool(self.read(SERVES_NO_GUESTS.get))
        self.has_chain_menu = ConfigSnapshot(group, lambda tx: bool(ACCEPTED_MENU.text(tx)))
        watched = self.lookout.watched  # at head office, the collector tells of disk and backups
        self._alerts = Watch(watched._replace(problems=list) if self.is_only_office else watched)
        self._timekeeper, self._spare = Timekeeper(db, config), SpareCopier(db)
        self._releases = ReleaseWatch(db, clock, model)
        self.verdicts = Verdicts(db)
        self._guardrails = GuardrailMonitor(db, periods, self.verdicts)

        self._counting = PeriodicTask("counting orders", self._orders.run)
        self._once_warm = (
            self._when_warm("watching for harm", self._guardrails.run),
            self._when_warm("learning what cars take", self._uplifts[0].run),
            self._when_warm("learning what tables take", self._uplifts[1].run),
            self._when_warm("working out the verdicts", self.verdicts.run),
        )
        first = self._lanes_to_warm_up()
        self._warming_up = [t for lane in first for t in lane.tasks if t not in self._once_warm]
        self.runtime = Runtime(*first, *self._other_lanes(), can_write=lambda: not db.is_read_only)
        group.on_change = self.runtime.wake
        self._is_warm, self._warm_by, self._data_version = False, 0.0, -1

    def _lanes_to_warm_up(self) -> tuple[TaskLane, ...]:
        return (
            # Alone, and it never writes, so nothing holds up a revoked token or a sold-out dish.
            TaskLane("config", PeriodicTask("loading the setup", self._notice_commits, 0.25)),
            TaskLane(
                "models",
                PeriodicTask("loading the model", self.model.run, 1),
                PeriodicTask("watching over releases", self._releases.run, 0.5),
                PeriodicTask("joining the fleet", self.fleet.run),
                PeriodicTask(
                    "starting head office's menu",
                    self.fleet.start_due_menu,
                    1,
                    after_commit=False,
                    writes=True,
                ),
            ),
            # The two menu policies also follow the time: the daypart, the hours and the rotation.
            TaskLane(
                "learning",
                self._counting,
                PeriodicTask("counting sessions", self._tables.run),
                PeriodicTask("correlating sessions", self.correlation_learner.run, 1),
                PeriodicTask("learning from choices", self.choice_learner.run, 1),
                PeriodicTask("noting what the control wants", self._impressions.complete, 1),
                *self._once_warm,
                low_priority=True,
            ),
        )

    def _other_lanes(self) -> tuple[TaskLane, ...]:
        writing = partial(PeriodicTask, writes=True)
        timed = partial(writing, after_commit=False)
        return (
            TaskLane(
                "service",
                PeriodicTask("keeping time", self._timekeeper.run, 0.25),
                PeriodicTask("following the bills", self.floor.watch.refresh),
                PeriodicTask("checking orders for allergens", self.floor.check_allergens, 1),
                timed("clearing old rounds", self.floor.clear_old_rounds, 10),
                timed("watching the power", PowerWatch(self.db.folder).run, 0.5),
                timed("saving what was shown", self.sequences.save, 0.5),
                timed("saving a rush of suggestions", self._impressions.save_if_many, 1),
                timed("saving suggestions", self._impressions.save, 30),
                timed("listing the till's unmatched items", self.till_items.save, 1),
                timed("saving the rankings", self.choice_learner.rankings.save, 60),
                timed("saving when devices called", self.presence.save, 15 * 60),
            ),
            TaskLane(
                "tables",
                PeriodicTask("reading the tables", self.floor.polls.prepare, 0.5),
                PeriodicTask("reading the chain", self.head_office.run, 2, after_commit=False),
                low_priority=True,
            ),
            # Alone, since the service lane's writes can wait behind an import.
            TaskLane("printing", PeriodicTask("minding the printers", self.printing.run)),
            TaskLane(
                "till",
                PeriodicTask("listening to the till", self.feed.follow_setup, 1),
                PeriodicTask("storing the till's orders", self.feed.store, 0.25),
                timed("starting the till link", self.till_link.run, 2),
            ),
            self._alerts.lane(),
            # Apart from upkeep, whose writes can wait half a minute for a backup to finish reading.
            TaskLane(
                "spare", writing("keeping a spare copy", self._spare.run, 1), low_priority=True
            ),
            TaskLane(
                "upkeep",
                timed("correcting times", self.redating.run, 0.5),
                writing("clearing up after an import", partial(drafts.clear_up, self.db), 5),
                writing("ordering the menu board", self.boards.follow_dayparts, 1),
                writing("pruning the logs", Pruner(self.db).run),
                timed("clearing old uploads", partial(staging.prune, self.db.folder), 3600),
                low_priority=True,
            ),
        )

    def start(self, wait_s: float = WARM_UP_S) -> None:
        self._warm_by, deadline = time.monotonic() + WARM_UP_S, time.monotonic() + wait_s
        with suppress(MaitreError, OSError):  # on a full disk, the next start will see to it
            self._releases.review_crash()
        self.db.on_commit.append(self.runtime.note_commit)
        self.feed.host = self._feeds_host
        self.runtime.start()
        while not self.is_warm and time.monotonic() < deadline:
            time.sleep(0.005)

    def stop(self) -> None:
        self.runtime.stop()
        with suppress(ValueError):
            self.db.on_commit.remove(self.runtime.note_commit)
        if self.feed.host is self._feeds_host:
            self.feed.stop()
        self.till_link.interrupt()
        self.fleet.stop()
        self.head_office.close()
        self.printing.stop()
        self._alerts.stop()
        rankings = self.choice_learner.rankings
        for part in (self.sequences, self._impressions, rankings, self.presence, self.till_items):
            with suppress(MaitreError):
                part.save()
        with suppress(MaitreError, OSError):
            self._spare.run(is_last=True)

    @property
    def settings(self) -> Settings:
        return self.config.current.settings

    @property
    def is_worth_waiting_for(self) -> bool:
        return not self.is_warm and time.monotonic() < self._warm_by

    @property
    def is_warm(self) -> bool:
        """From then on, the same question gets the same answer."""
        if not self._is_warm and all(task.has_run for task in self._warming_up):
            self._is_warm = self._orders.follows_the_model or bool(self._counting.problem)
        return self._is_warm

    def _when_warm(self, name: str, run: Callable[[], bool | None]) -> PeriodicTask:
        """For a task whose first run reads a long history, which no start should wait for."""
        return PeriodicTask(name, lambda: run() if self.is_warm else None, 5)

    @property
    def problems(self) -> list[str]:
        """Without details, since anyone may ask. The log has those."""
        return [*self.problems_but_the_clock, *filter(None, [self._timekeeper.problem])]

    @property
    def problems_but_the_clock(self) -> list[str]:
        repairs = repair.notices(self.db.folder)
        damage = self.db.damage() and "the database is damaged, and has not been repaired"
        disk = read_only.PROBLEM if self.db.is_read_only else None
        others = disk, damage, self.model.misfit, self.feed.problem
        return [*self.faults, *repairs, *map(str, filter(None, others))]

    @property
    def faults(self) -> list[str]:
        """Those of the problems that are the software's own."""
        failing = [f"{task.name} is failing" for task in self.runtime.tasks if task.problem]
        return [*failing, *map(str, filter(None, [self.model.fault]))]

    def clocks(self, device: Device, sent_at: StatedTime | None) -> Clocks:
        sent = self.settings.to_utc(sent_at.value) if sent_at else None
        return self.clock.read(device.id, sent, weight=2 if device.role is Role.BOARD else 1)

    def take_sessions(
        self,
        device: Device,
        records: Sequence[msgspec.Raw],
        sent_at: StatedTime | None,
        wait: Wait = Future.result,
    ) -> list[Result]:
        settings, clocks = self.settings, self.clocks(device, sent_at)

        def take(tx: Tx) -> list[Result]:
            self.sequences.write_unsaved(tx, device.id)
            watched = self.redating.watched(tx, "session", clocks, records)
            return BilledIntake(tx, settings, device.id, clocks).take_all(watched)

        return wait(self.db.submit(take, REQUEST_WAIT_S))

    def take_orders(
        self,
        device: Device,
        records: Sequence[msgspec.Raw],
        sent_at: StatedTime | None,
        wait: Wait = Future.result,
    ) -> list[Result]:
        batch = Batch(device.id, self.clocks(device, sent_at), records)
        intake, results = self._store_orders(lambda _: batch, wait)
        self.lanes.finish(intake.finished)
        return results

    def _store_fed(self, batch_in: Callable[[Tx], Batch]) -> list[Result]:
        """The feed clears its own lanes, since it also stores orders that stay on the board."""
        return self._store_orders(batch_in, Future.result)[1]

    def _store_orders(
        self, batch_in: Callable[[Tx], Batch], wait: Wait
    ) -> tuple[TillIntake, list[Result]]:
        def take(tx: Tx) -> tuple[list[AnyImpression], TillIntake, list[Result]]:
            shown, (device, clocks, records) = self._impressions.write(tx), batch_in(tx)
            matcher = self.till_items.matcher_in(tx)
            intake = TillIntake(tx, self.settings, device, clocks, matcher=matcher)
            watched = self.redating.watched(tx, "order", clocks, records)
            return shown, intake, intake.take_all(watched)

        shown, intake, results = wait(self.db.submit(take, REQUEST_WAIT_S))
        self._impressions.forget(shown)
        return intake, results

    def edit(self, who: str, change: Callable[[Editor], T]) -> T:
        with self.config.change() as tx:
            before = (editor := Editor(tx, who, self.clock.now())).menu
            result = change(editor)
            margins.require_kept(tx, before, editor.menu)
            return result

    def read(self, query: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.db.read() as tx:
            return query(tx, *args, **kwargs)

    def _notice_commits(self) -> None:
        """A command is another process, so its commits ring no bell here."""
        if (version := self.db.data_version()) != self._data_version:
            self.snapshots.refresh()
            self._data_version = version
            self.runtime.note_commit()

    def _relearn(self) -> None:
        self.correlation_learner.run()
        self.choice_learner.run()
