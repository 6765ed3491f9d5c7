"""The appliance as a member of a fleet. Until it joins one, nothing here opens a connection."""

import shutil
from collections.abc import Callable, Iterable
from datetime import date
from typing import TYPE_CHECKING

from edge import __version__
from edge.alerts.model.problems import Problem
from edge.core.settings import Settings
from edge.db import Db
from edge.fleet.member.membership import ACCEPTED_MENU, MEMBERSHIP, Membership
from edge.fleet.reports import OpeningHours, Vitals
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot
from edge.sales.sql import habits, outbox, sales
from edge.sequencing.model.choice.sharing import Summary
from edge.suggesting.active_model import ActiveModel, vet
from edge.suggesting.model.bundle import Bundle

if TYPE_CHECKING:
    from edge.fleet.member.agent import Agent


class FleetLink:
    """Runs the agent while the store is a member, and tells it the state of the appliance."""

    def __init__(
        self,
        db: Db,
        config: ConfigSnapshot[MenuConfig],
        model: ActiveModel,
        problems: Callable[[], list[str]],
        learned: Callable[[], Summary | None],
        coded_problems: Callable[[], Iterable[Problem]],
    ) -> None:
        self.learned, self._coded_problems = learned, coded_problems
        self.membership: Membership | None = None
        self.agent: Agent | None = None
        self._db, self._config, self._model, self._problems = db, config, model, problems
        self._config_version: int | None = None
        self._attempt: object = None

    def run(self) -> None:
        if (version := self._config.version) == self._config_version:
            return
        with self._db.read() as tx:
            membership = MEMBERSHIP.get(tx)
        may_connect = membership and not membership.obstacle(self._db.folder)
        if self.agent and not (may_connect and self.agent.membership == membership):
            self.stop()
        if membership and may_connect and not self.agent:
            # Imported late, to spare a restaurant with no fleet the memory.
            from edge.fleet.member.agent import Agent

            self.agent = Agent(self._db, membership, self)
            self.agent.start()
        self.membership, self._config_version = membership, version

    def start_due_menu(self) -> None:
        """One that fails is tried again when the store's own menu has changed."""
        if not self.membership:
            return
        with self._db.read() as tx:
            accepted = ACCEPTED_MENU.get(tx)
        if not (accepted and accepted.next_day and accepted.next_day <= (today := self.today)):
            return
        if (attempt := (accepted.release, today, self.menu_version)) != self._attempt:
            from edge.fleet.member import chain_menu

            chain_menu.start_what_is_due(self._db, today)
            self._attempt = attempt

    def stop(self) -> None:
        agent, self.agent = self.agent, None
        if agent:
            agent.stop()

    def waiting(self) -> int | None:
        """None unless the store shares its sales."""
        with self._db.read() as tx:
            return outbox.size(tx) if outbox.is_open(tx) else None

    @property
    def serving(self) -> str | None:
        """The model that answers requests just now."""
        return model.id if (model := self._model.current) else None

    @property
    def unloadable(self) -> str | None:
        return self._model.unloadable

    @property
    def settings(self) -> Settings:
        return self._config.current.settings

    @property
    def today(self) -> date:
        return self._config.current.today

    @property
    def menu_version(self) -> int:
        return self._config.current.menu.version

    def vet(self, bundle: Bundle) -> None:
        vet(bundle, self._config.current.menu)

    def vitals(self) -> Vitals:
        clock, settings = self._config.current.clock, self._config.current.settings
        with self._db.read() as tx:
            last_upload = sales.last_upload(tx)
            hours = habits.opening_hours(tx, settings, settings.business_day(clock.now()))
        return Vitals(
            software=__version__,
            model=self.serving,
            disk_free=shutil.disk_usage(self._db.folder).free,
            clock=clock.now(),
            clock_is_synchronised=clock.is_synchronised,
            fallback_rate=self._model.record.fallback_rate,
            last_upload=last_upload,
            problems=tuple(self._problems()),
            coded=tuple(self._coded_problems()),
            hours=OpeningHours(settings.zone.key, hours),
        )
