"""The problems of a restaurant that someone is alerted to, here or at head office."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from edge.alerts.model import problems
from edge.alerts.model.messages import Sender
from edge.alerts.model.problems import Code, Problem
from edge.alerts.storing import Whose
from edge.alerts.watch import Watched, disk_problems
from edge.core.settings import Settings
from edge.db import Db, restaurant
from edge.experiments.service import Periods
from edge.fleet.member.service import FleetLink
from edge.fleet.reports import FAILURES
from edge.importing.links.polling import Poller
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import habits
from edge.tills.service import TillFeed

QUIET_FEED = timedelta(minutes=30)
_BUSY_ORDERS = 3


class Lookout:
    def __init__(
        self,
        db: Db,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        fleet: FleetLink,
        feed: TillFeed,
        link: Poller,
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self._db, self._config, self._periods = db, config, periods
        self._fleet, self._feed, self._link, self._timer = fleet, feed, link, timer
        self._feed_heard = feed.status.messages, timer()

    @property
    def watched(self) -> Watched:
        return Watched(
            self._db.folder,
            Whose.RESTAURANT,
            self.problems,
            lambda: sender(self._config.current.settings),
            lambda: self._config.current.clock.now(),
        )

    def problems(self) -> Iterator[Problem]:
        """Those that need no database come first, since it may fail."""
        yield from disk_problems(self._db.folder)
        yield from self._of_arms()
        yield from self._of_releases()
        yield from self._of_feed()
        yield from self._of_link()
        yield from self._of_backups()

    def _of_arms(self) -> Iterator[Problem]:
        periods = self._periods.current
        for period in (periods.menu, periods.board):
            surface = period.experiment.surface
            for arm in period.stops:
                text = (
                    f"The arm “{arm}” of the {surface} experiment proved harmful, so guests no "
                    "longer get it. The restaurant's Experiments page says why."
                )
                yield Problem.of(Code.ARM_STOPPED, text, f"{surface}/{arm}")

    def _of_releases(self) -> Iterator[Problem]:
        if not (agent := self._fleet.agent):
            return
        if failed := [str(report) for report in agent.reports() if report.state in FAILURES]:
            yield Problem.of(Code.RELEASE_REFUSED, f"From head office: {'; '.join(failed)}.")
        elif agent.link_problem:  # after a restart, a refusal is known only once it has connected
            yield Problem.of(Code.RELEASE_REFUSED, "", is_sure=False)

    def _of_feed(self) -> Iterator[Problem]:
        """Some tills connect only to send, so having no connection is not enough."""
        feed = self._feed.status
        if feed.connections or feed.messages != self._feed_heard[0] or not feed.setup.enabled:
            self._feed_heard = feed.messages, self._timer()
        is_quiet = self._timer() - self._feed_heard[1] >= QUIET_FEED.total_seconds()
        if feed.problem:
            yield Problem.of(Code.TILL_FEED_DOWN, feed.problem)
        elif feed.setup.enabled and not feed.connections and (is_quiet or not feed.messages):
            text = "The till has not connected for half an hour. Check its power and its network."
            yield Problem.of(
                Code.TILL_FEED_DOWN, text, is_sure=is_quiet and self._is_usually_busy()
            )

    def _of_link(self) -> Iterator[Problem]:
        """After a restart, it is not known to work until it has been tried."""
        link = self._link.status()
        if link.vendor and (link.fault or not link.has_tried):
            text = f"{link.fault}. The console's Import page says more."
            yield Problem.of(Code.TILL_LINK_DOWN, text, is_sure=link.is_down)

    def _is_usually_busy(self) -> bool:
        config = self._config.current
        with self._db.read() as tx:
            counts = habits.orders_before(tx, config.settings, config.clock.now(), QUIET_FEED)
            return all(count >= _BUSY_ORDERS for count in counts)

    def _of_backups(self) -> Iterator[Problem]:
        clock = self._config.current.clock
        with self._db.read() as tx:
            last, first_used = restaurant.backed_up_at(tx), restaurant.created_at(tx)
        yield from problems.of_backups(last, first_used, clock.passed(clock.now()))


def sender(settings: Settings) -> Sender:
    return Sender(settings.name or settings.store or "Maitre", settings.zone)
