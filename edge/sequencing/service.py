"""A session's first poll fixes its sequence; later polls find it in memory."""

import logging
import secrets
import threading
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime

import numpy as np

from edge.core.errors import MaitreError
from edge.db import Tx
from edge.db.database import Db
from edge.experiments.model.arms import MenuArm
from edge.experiments.model.assignment import arm_for
from edge.experiments.service import Periods
from edge.impressions.model import SWITCHED_OFF, Sequence
from edge.impressions.sql import sequences
from edge.menu.model.availability import Availability
from edge.menu.model.menu import Ranking
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import REQUEST_WAIT_S, ConfigSnapshot
from edge.sequencing.choice_learner import ChoiceLearner
from edge.sequencing.correlation_learner import CorrelationLearner
from edge.sequencing.model import bounds, correlation

IN_MEMORY = 4_000  # as many as there may be connections; an older one is read from the disk

log = logging.getLogger(__name__)

_Key = tuple[int, str]


class Sequences:
    def __init__(
        self,
        db: Db,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        correlation: CorrelationLearner,
        choice: ChoiceLearner,
    ) -> None:
        self._db, self._config, self._periods = db, config, periods
        self._correlation, self._choice = correlation, choice
        self._random = np.random.default_rng()
        self._lock = threading.Lock()
        self._recent: dict[_Key, Sequence] = {}
        self._unsaved: dict[_Key, Sequence] = {}
        self.db_is_failing = False

    def recall(self, device: int, session: str) -> Sequence | None:
        """Never blocks."""
        return self._recent.get((device, session))

    def fix(
        self, device: int, session: str, availability: Availability, at: datetime
    ) -> Sequence | None:
        """The session's sequence, drawn now if it has none; None while there is no menu.

        It waits in memory until it is saved, so a guest gets the menu even if the disk fails.
        """
        key, config = (device, session), self._config.current
        if availability.menu.version != config.menu.version:  # a new menu came while this waited
            availability = config.availability(at, availability.excluded)
        if not config.menu.listings:
            return None
        with self._lock:
            sequence = self._recent.get(key) or self._stored(key)
            if sequence is None:
                sequence = self._unsaved[key] = self._draw(config, key, availability, at)
            self._recent[key] = sequence
            if len(self._recent) > IN_MEMORY:
                oldest = next(iter(self._recent))
                del self._recent[oldest]
                self._unsaved.pop(oldest, None)
        return sequence

    def save(self) -> None:
        if self._unsaved:
            self.save_soon().result()

    def save_soon(self, device: int | None = None) -> Future[list[_Key]]:
        """Never blocks. A rush of first polls shares a sync."""
        saving = self._db.submit(lambda tx: self.write_unsaved(tx, device), REQUEST_WAIT_S)
        saving.add_done_callback(self._note_outcome)
        return saving

    def write_unsaved(self, tx: Tx, device: int | None = None) -> list[_Key]:
        waiting = {
            k: one for k, one in self._unsaved.copy().items() if device in (None, one.device)
        }
        for sequence in waiting.values():
            sequences.save(tx, sequence)
        return list(waiting)

    def _note_outcome(self, saving: Future[list[_Key]]) -> None:
        self.db_is_failing = saving.exception() is not None
        for key in () if self.db_is_failing else saving.result():
            self._unsaved.pop(key, None)

    def _stored(self, key: _Key) -> Sequence | None:
        try:
            with self._db.read() as tx:
                found = sequences.find(tx, *key)
            if found and not len(found.ranking):  # years old, and thinned
                return replace(found, ranking=found.menu.owners_ranking)
            return found
        except MaitreError as error:
            log.error("Could not look up a sequence; drawing a new one: %s", error)
            return None

    def _draw(
        self, config: MenuConfig, key: _Key, availability: Availability, at: datetime
    ) -> Sequence:
        periods = self._periods.current
        (device, session), period, menu = key, periods.menu, config.menu
        arm, instead_of = arm_for(period, periods.secret, device, session)
        if config.stored_rules.owners_order:
            arm, instead_of = SWITCHED_OFF, None
        ranking, shuffled = self._ranking(config, arm)
        return Sequence(
            id=secrets.token_hex(12),  # random, so that it says nothing of the arm
            device=device,
            session=session,
            served_at=at,
            period=period.id,
            arm=arm,
            menu=menu,
            ranking=availability.holds.applied(menu, ranking, availability.on_sale),
            withheld=availability.withheld,
            shuffled=shuffled,
            instead_of=instead_of,
            closed=availability.closed_categories,
            held=tuple(np.flatnonzero(availability.holds.mask(menu)).tolist()),
        )

    def _ranking(self, config: MenuConfig, arm: str) -> tuple[Ranking, bool]:
        """The arm's ranking, and whether it is wholly shuffled."""
        menu = config.menu
        if arm == MenuArm.CHOICE:
            return self._choice.draw(config, self._random)
        if arm == MenuArm.CORRELATION:
            keys = self._correlation.keys_for(menu)
            ranking = correlation.rank(keys, menu.category_numbers, self._random)
            return bounds.within(ranking, self._periods.current.menu.experiment.max_move), False
        return menu.owners_ranking, False
