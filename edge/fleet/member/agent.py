"""A store's thread on the broker. It outlives a lost link, and any failure of its own parts."""

import logging
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec
from msgspec.structs import replace

from edge.core.errors import BrokerError, MaitreError
from edge.db import Db
from edge.fleet import topics
from edge.fleet.link import Link, Message
from edge.fleet.member.joining import Identity, publish_profile
from edge.fleet.member.membership import LINK_PROBLEM, TRUST, Membership
from edge.fleet.member.menu_updater import MenuUpdater
from edge.fleet.member.model_updater import ModelUpdater
from edge.fleet.member.service import FleetLink
from edge.fleet.member.sharing import Sharing
from edge.fleet.member.updater import Updater
from edge.fleet.member.uploader import Uploader
from edge.fleet.office import database as office
from edge.fleet.records import StoreProfile
from edge.fleet.reports import HEALTH_KEPT_S, Health, MenuHealth, Report, shortened
from edge.fleet.topics import Leaf
from edge.sales.sql import outbox

HEARTBEAT_S = 60
FIRST_RECONNECT_S, LONGEST_RECONNECT_S = 1.0, 30.0
PAUSE_AFTER_FAILURE_S = 5.0
_TICK_S = 0.5
_NOTE_WAIT_S = 2
_STOP_WAIT_S = 3  # it may be deep in a connect or a self-test, and is safe to abandon there

log = logging.getLogger(__name__)


class Agent:
    def __init__(self, db: Db, membership: Membership, fleet: FleetLink) -> None:
        self.link_problem: str | None = f"connecting to {membership.broker}"
        self._db, self._fleet, self._id = db, fleet, membership.store
        self._identity = Identity(db, membership)
        self._models = ModelUpdater(db, self._id, fleet)
        # A restaurant that is head office too has the very menu that is sent.
        self._menus = None if office.is_in(db.folder) else MenuUpdater(db, self._id, fleet)
        self._uploader = Uploader(db, self._id)
        self._parts: dict[str, Updater | Uploader | Sharing] = {
            **({"updating the menu": self._menus} if self._menus else {}),
            "updating the model": self._models,
            "sending records": self._uploader,
            "sharing what was learned": Sharing(db, self._id, fleet.learned),
        }
        self._profile: StoreProfile | None = None  # on the broker
        self._failures: dict[str, tuple[str, float]] = {}  # by activity: why, and when
        self._last_state: object = None
        self._reported_at = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fleet", daemon=True)

    @property
    def membership(self) -> Membership:
        return self._identity.membership

    @property
    def failures(self) -> list[str]:
        failures = self._failures.copy()
        return [f"{activity} is failing: {why}" for activity, (why, _) in failures.items()]

    def reports(self) -> tuple[Report, ...]:
        return self._models.reports() + (self._menus.reports() if self._menus else ())

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(_STOP_WAIT_S)
        self._models.stop()

    def _run(self) -> None:
        wait_s = FIRST_RECONNECT_S
        while not (self._stopping.is_set() or self.membership.is_ousted):
            began = time.monotonic()
            try:
                self._connection()
            except Exception as error:
                if str(error) != self.link_problem:
                    log.warning("Fleet: %s", error, exc_info=not isinstance(error, MaitreError))
                self._note_link(str(error))
            if time.monotonic() - began > LONGEST_RECONNECT_S:
                wait_s = FIRST_RECONNECT_S
            # At random, so that a whole chain does not come back in the same second.
            self._stopping.wait(wait_s * random.uniform(0.5, 1))
            wait_s = min(2 * wait_s, LONGEST_RECONNECT_S)

    def _connection(self) -> None:
        name = f"maitre-{self._id}-{self.membership.box}"
        with Link(self.membership.broker, name, self._identity.last_will) as link:
            for part in (self._identity, *self._parts.values()):
                part.connect(link)
            link.settle(topics.of(self._id, Leaf.ECHO))
            log.info("Fleet: connected to %s as store %s", link.broker, self._id)
            self._note_link(None)
            self._last_state, self._profile, wait_s = None, None, 0.0
            while not self._stopping.is_set():
                messages, wait_s = link.receive(wait_s), _TICK_S
                for message in messages:
                    self._identity.take(link, message)
                self._identity.step(link)
                if self.membership.is_ousted:
                    log.error("Fleet: %s", self.membership.obstacle(self._db.folder))
                    return
                for activity, part in self._parts.items():
                    self._work(activity, part, link, messages)
                self._report(link)
            self._identity.say_goodbye(link)
            link.flush()

    def _note_link(self, problem: str | None) -> None:
        """On disk too, for `maitre status`, which is another process."""
        self.link_problem = problem
        with suppress(MaitreError, OSError):
            with self._db.read() as tx:
                is_noted = LINK_PROBLEM.get(tx) == (problem or "")
            if not is_noted:
                with self._db.write(_NOTE_WAIT_S) as tx:
                    LINK_PROBLEM.put(tx, problem or "")

    def _work(
        self, activity: str, part: Updater | Uploader | Sharing, link: Link, messages: list[Message]
    ) -> None:
        """A message that is lost to a failure is asked for again, like one that never came."""
        for message in messages:
            with self._guarded(activity):
                part.take(link, message)
        failure = self._failures.get(activity)
        if not failure or time.monotonic() - failure[1] >= PAUSE_AFTER_FAILURE_S:
            with self._guarded(activity):
                part.step(link)
                self._failures.pop(activity, None)

    @contextmanager
    def _guarded(self, activity: str) -> Iterator[None]:
        try:
            yield
        except BrokerError:
            raise
        except Exception as error:
            why = str(error) if isinstance(error, MaitreError | OSError) else repr(error)
            if activity not in self._failures:
                log.exception("Fleet: %s failed, and will be tried again", activity)
            self._failures[activity] = why, time.monotonic()

    def _report(self, link: Link) -> None:
        with self._db.read() as tx:
            trust, shares = TRUST.get(tx), outbox.is_open(tx)
        if trust is None:  # the store has just left
            return
        if (profile := StoreProfile.of(self._fleet.settings)) != self._profile:
            publish_profile(link, self._id, profile)
            self._profile = profile
        reports, failures = self._models.reports(), self.failures
        menus = MenuHealth(self._menus.reports(), trust.menu_floor) if self._menus else None
        state = (
            reports,
            menus,
            failures,
            trust,
            shares,
            self._fleet.serving,
            self._uploader.is_behind,
        )
        if state == self._last_state and time.monotonic() - self._reported_at < HEARTBEAT_S:
            return
        vitals, waiting = self._fleet.vitals(), self._fleet.waiting()
        vitals = replace(vitals, problems=tuple(map(shortened, [*vitals.problems, *failures])))
        is_behind = self._uploader.is_behind
        health = Health(vitals, reports, trust.floor, trust.keys, waiting, is_behind, menus)
        topic = topics.of(self._id, Leaf.HEALTH)
        link.publish(topic, msgspec.json.encode(health), True, HEALTH_KEPT_S)
        self._last_state, self._reported_at = state, time.monotonic()
