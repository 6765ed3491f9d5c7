"""A period's records, read in blocks so that a verdict's memory does not grow with its period."""

from typing import NamedTuple

from edge.core.settings import Settings
from edge.db import Tx, editions, restaurant
from edge.experiments.model.arms import AnyPeriod
from edge.experiments.model.tally import Tally
from edge.experiments.model.verdict import Trial
from edge.impressions.sql import pruning
from edge.reports.sql import lines, outcomes
from edge.reports.sql.outcomes import Span
from edge.sales.sql import sales

# The last block has up to twice as many, since a few records would not show which are wild.
RECORDS = 5_000


class _Earlier(NamedTuple):
    """The period up to the end of a block."""

    last: int  # a place in the log
    tally: Tally
    without_order: int  # cars


class Reading(NamedTuple):
    trial: Trial
    latest: Span  # of the block that `trial.outcomes` holds
    without_order: int  # cars, before that block


class Blocks:
    """Remembers all but the last block, until a record in one changes. Not thread-safe."""

    def __init__(self) -> None:
        self._kept_for: object = None
        self._serial, self._ends = 0, list[_Earlier]()

    def read(self, tx: Tx, period: AnyPeriod, with_picks: bool) -> Reading:
        settings = restaurant.settings(tx)
        self._forget_changed(tx, period, settings)
        earlier = self._ends[-1] if self._ends else _Earlier(0, Tally(), 0)
        while span := outcomes.next_block(tx, period, earlier.last, RECORDS):
            tally = _trial(tx, period, settings, span, earlier.tally, with_picks=True).tally
            without_order = earlier.without_order + outcomes.without_order(tx, period, span)
            self._ends.append(earlier := _Earlier(span.last, tally, without_order))
        rest = Span(earlier.last)
        trial = _trial(tx, period, settings, rest, earlier.tally, with_picks)
        return Reading(trial, rest, earlier.without_order)

    def _forget_changed(self, tx: Tx, period: AnyPeriod, settings: Settings) -> None:
        forgotten = pruning.forgotten(tx, period.experiment.surface, period.id)
        if (state := (period.id, settings, editions.version(tx), forgotten)) != self._kept_for:
            self._kept_for, self._ends = state, []
        if self._ends and (changed := outcomes.first_stored_after(tx, period, self._serial)):
            self._ends = [end for end in self._ends if end.last < changed]
        self._serial = sales.last_serial(tx, outcomes.kind_of(period))


def _trial(
    tx: Tx, period: AnyPeriod, settings: Settings, span: Span, earlier: Tally, with_picks: bool
) -> Trial:
    experiment, found = period.experiment, outcomes.of_period(tx, period, settings, span)
    if with_picks and experiment.has_mix and experiment.arms.is_comparing:
        picks = lines.picks(tx, "session", found, experiment.money)
        return Trial(period, found, picks, earlier=earlier)
    return Trial(period, found, earlier=earlier)
