"""What some of a period's records come to. Tallies add up, so a long period is read in blocks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from edge.experiments.model.arms import AnyPeriod
from edge.experiments.model.judgement import TOLERATED
from edge.experiments.model.mix import Picks
from edge.experiments.model.moments import Moments, Pair
from edge.experiments.model.outcomes import SOURCES, Mask, Outcomes, Values, winsorised
from edge.experiments.model.targets import Target
from edge.experiments.model.trade import Trade


class Part(Enum):
    """Of the money, in the rows that have a figure for it."""

    MIX = auto()
    VOLUME = auto()


@dataclass(frozen=True)
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # by arm
    got: Counter[tuple[str, str | None]] = field(default_factory=Counter)  # see `served`
    trade: Trade = field(default_factory=Trade)
    uncounted: int = 0
    measured: int = 0  # those with a figure for the target
    capped: int = 0  # amounts of money
    pairs: dict[tuple[str, Target | Part], Pair] = field(default_factory=dict)  # by arm

    @classmethod
    def of(cls, period: AnyPeriod, outcomes: Outcomes, picks: Picks | None) -> "Tally":
        experiment, money = period.experiment, period.experiment.money
        wanted = {experiment.target, *TOLERATED} & outcomes.values.keys()
        adjusted = {target: outcomes.adjusted(target) for target in wanted}
        of_arm = {arm: outcomes.arms == arm for arm in experiment.arms.in_use()}
        control, pairs = experiment.arms.control, {}
        for arm in of_arm.keys() - {control} if control else ():
            ours, theirs = _compared(outcomes.fell_back, of_arm[arm], of_arm[str(control)])
            columns: list[tuple[Target | Part, Values]] = [*adjusted.items()]
            columns += _parts(picks, adjusted.get(money), ours | theirs)
            for measure, values in columns:
                pairs[arm, measure] = Moments.of(values[ours]), Moments.of(values[theirs])
        stored = outcomes.values.get(money)
        return cls(
            counts=Counter({arm: int(rows.sum()) for arm, rows in of_arm.items()}),
            got=Counter({k: n for arm in of_arm for k, n in _got(outcomes, arm, of_arm[arm])}),
            trade=outcomes.trade,
            uncounted=len(outcomes.uncounted_days),
            measured=int(np.isfinite(adjusted[experiment.target]).sum()),
            capped=0 if stored is None else _changed(stored, outcomes.capped(money)),
            pairs=pairs,
        )

    def __add__(self, other: "Tally") -> "Tally":
        pairs = self.pairs | other.pairs
        for key in self.pairs.keys() & other.pairs.keys():
            (arm, control), (more, more_control) = self.pairs[key], other.pairs[key]
            pairs[key] = arm + more, control + more_control
        return Tally(
            self.counts + other.counts,
            self.got + other.got,
            self.trade + other.trade,
            self.uncounted + other.uncounted,
            self.measured + other.measured,
            self.capped + other.capped,
            pairs,
        )

    def before_a_stop(self, arm: str) -> int:
        return sum(count for (own, _), count in self.got.items() if own == arm)

    def served(self, arm: str) -> dict[str, float]:
        """What an arm's rows got before any stop, as shares, the largest first."""
        got = sorted((n, source) for (own, source), n in self.got.items() if own == arm and source)
        total = sum(count for count, _ in got)
        return {source: count / total for count, source in reversed(got)}


def _compared(fell_back: Mask, own: Mask, control: Mask) -> tuple[Mask, Mask]:
    """During a stop only the control has rows, and those days may differ."""
    stopped = np.append(fell_back[own][:1].any(), fell_back[own])  # a block may begin in one
    rows = ~fell_back & ~stopped[np.cumsum(own, dtype=np.int32)]
    return rows & own, rows & control


def _parts(picks: Picks | None, whole: Values | None, among: Mask) -> list[tuple[Part, Values]]:
    if picks is None or whole is None:
        return []
    rows = among & np.isfinite(whole)
    mix = np.full(len(whole), np.nan)
    mix[rows] = winsorised(picks.mix(rows)[rows])
    return [(Part.MIX, mix), (Part.VOLUME, whole - mix)]


def _got(outcomes: Outcomes, arm: str, own: Mask) -> Iterator[tuple[tuple[str, str | None], int]]:
    rows = own & ~outcomes.fell_back
    counts = np.bincount(outcomes.sources[rows]) if len(outcomes.sources) else [rows.sum()]
    return (((arm, s), int(n)) for s, n in zip((None, *SOURCES), counts, strict=False) if n)


def _changed(stored: Values, capped: Values) -> int:
    return int((np.isfinite(stored) & (stored != capped)).sum())
