"""Answers a tablet's polls. The first fixes the session's sequence; later ones find it in memory.

A sequence ranks every dish. What is hidden just now is taken out of each answer.
"""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

import numpy as np

from edge.bills.model.bills import Seat
from edge.bills.sql import bills
from edge.core.clock import Clocks
from edge.core.errors import MaitreError
from edge.db import Db, Tx
from edge.experiments.model.arms import MenuArm
from edge.experiments.model.assignment import arm_for
from edge.experiments.service import Periods
from edge.impressions.model import SWITCHED_OFF, Sequence
from edge.impressions.sql import sequences
from edge.menu.model.availability import Availability
from edge.menu.model.lineage import carried_on
from edge.menu.model.menu import Ranking
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import REQUEST_WAIT_S, ConfigSnapshot
from edge.sales.redating import Redating
from edge.sequencing.choice_learner import ChoiceLearner
from edge.sequencing.correlation_learner import CorrelationLearner
from edge.sequencing.model import correlation

IN_MEMORY = 4_000  # as many as there may be connections; an older one is read from the disk
_FIRST_POLL_WAIT_S = 2.0  # for the disk; a tablet gives up at 4

log = logging.getLogger(__name__)

_Key = tuple[int, str]  # a device and its session


class PollAnswer:
    """What a session sees just now. It has the owner's ranking if the menu was replaced whole.

    One that `follows` the menu gets today's categories and dishes, in the order first served.
    """

    def __init__(
        self, sequence: Sequence | None, availability: Availability, follows: bool
    ) -> None:
        if sequence and availability.menu.items.keys().isdisjoint(sequence.menu.items):
            sequence = None
        self._sequence, self._availability = sequence, availability
        self.sequence_id = sequence.id if sequence else None
        self._menu = sequence.menu if sequence and not follows else availability.menu
        self.tag = f"{self.sequence_id or 'none'}-{self._menu.digest}-{availability.digest}"

    def categories(self) -> list[tuple[str, list[str]]]:
        """Each category's id and items. Not needed if the tablet already has this `tag`."""
        menu, first = self._menu, self._sequence
        ranking = carried_on(first.ranking, first.menu, menu) if first else menu.owners_ranking
        items = menu.listed_items[ranking].tolist()
        return [
            (category.id, self._availability.to_show(category.id, items[span]))
            for category, span in zip(menu.categories, menu.spans, strict=True)
        ]


class Sequences:
    def __init__(
        self,
        db: Db,
        config: ConfigSnapshot[MenuConfig],
        periods: ConfigSnapshot[Periods],
        correlation: CorrelationLearner,
        choice: ChoiceLearner,
        redating: Redating,
    ) -> None:
        self._db, self._config, self._periods = db, config, periods
        self._correlation, self._choice, self._redating = correlation, choice, redating
        self._random = np.random.default_rng()
        self._lock = threading.Lock()
        self._recent: dict[_Key, Sequence] = {}
        self._unsaved: dict[_Key, Sequence] = {}
        self.db_is_failing = False

    def recall(self, device: int, session: str) -> Sequence | None:
        """Never blocks."""
        return self._recent.get((device, session))

    def first_poll(
        self,
        key: _Key,
        availability: Availability,
        clocks: Clocks,
        in_thread: Callable[[Callable[[], Sequence | None]], Sequence | None],
        wait_for: Callable[[Future[list[_Key]], float], object],
    ) -> Sequence | None:
        """Fixes the sequence and logs it. The caller says how to block without holding others."""
        fix = partial(self.fix, *key, availability, clocks.now)

        def fix_and_log(tx: Tx) -> list[_Key]:  # in the writer's thread, which spares it another
            fix(tx)
            return self.write_unsaved(tx, device=key[0])

        if not self.db_is_failing:
            with suppress(MaitreError, TimeoutError):  # the guest gets the menu all the same
                wait_for(self._submit(fix_and_log), _FIRST_POLL_WAIT_S)
        if sequence := self.recall(*key) or in_thread(fix):
            self._redating.note_first_poll(sequence, clocks)
        return sequence

    def fix(
        self,
        device: int,
        session: str,
        availability: Availability,
        at: datetime,
        tx: Tx | None = None,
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
            sequence = self._recent.get(key) or self._stored(key, tx)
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
            self._submit(self.write_unsaved).result()

    def _submit(self, write: Callable[[Tx], list[_Key]]) -> Future[list[_Key]]:
        """Never blocks. A rush of first polls shares a sync."""
        saving = self._db.submit(write, REQUEST_WAIT_S)
        saving.add_done_callback(self._after_saving)
        return saving

    def write_unsaved(self, tx: Tx, device: int | None = None) -> list[_Key]:
        written = []
        for key, sequence in self._unsaved.copy().items():
            if device in (None, sequence.device):
                sequences.save(tx, sequence)
                written.append(key)
        return written

    def _after_saving(self, saving: Future[list[_Key]]) -> None:
        self.db_is_failing = saving.exception() is not None
        for key in () if self.db_is_failing else saving.result():
            self._unsaved.pop(key, None)

    def _stored(self, key: _Key, writing: Tx | None) -> Sequence | None:
        try:
            with nullcontext(writing) if writing else self._db.read() as tx:
                party = bills.party_of(tx, Seat(*key))  # it may have begun at another tablet
                found = sequences.find(tx, *(party.key if party else key))
                found = found or sequences.find(tx, *key)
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
        ranking, shuffled = self._ranking(config, arm, period.experiment.max_move)
        return Sequence(
            id=secrets.token_hex(12),  # random, so that it says nothing of the arm
            device=device,
            session=session,
            served_at=at,
            period=period.id,
            arm=arm,
            menu=menu,
            ranking=availability.pinned.applied(menu, ranking, availability.on_sale),
            withheld=availability.withheld,
            shuffled=shuffled,
            instead_of=instead_of,
            closed=availability.closed_categories,
            held=availability.pinned.held(menu),
        )

    def _ranking(self, config: MenuConfig, arm: str, max_move: int | None) -> tuple[Ranking, bool]:
        """The arm's ranking, and whether it is wholly shuffled."""
        menu = config.menu
        if arm == MenuArm.CHOICE:
            return self._choice.draw(config, self._random)
        if arm == MenuArm.CORRELATION:
            keys = self._correlation.keys_for(menu)
            return correlation.rank(keys, menu, self._random, max_move), False
        return menu.owners_ranking, False
