"""The answer to "does it earn money?", for one period of one experiment."""

from datetime import datetime

import msgspec
from msgspec import Struct
from sqlite_utils import Database

from edge.experiments.arms import AnyPeriod, MenuExperiment
from edge.experiments.sentences import Sentences
from edge.experiments.verdict import Judgement, Trial
from edge.restaurant.menu import Menu
from edge.restaurant.targets import Goal, Target
from edge.store import coverage, ledgers, menus, periods, restaurant
from edge.store.coverage import Coverage


class ArmVerdict(Judgement, frozen=True, kw_only=True):
    """`money_a_month` is in minor units, if every session or car got this arm."""

    summary: str
    stopped_at: datetime | None
    coverage: Coverage | None


class Verdict(Struct, frozen=True):
    """`offer` is the `arms` to send to shrink the control, once there is a `winner`."""

    period: int
    previous_period: int | None
    started_at: datetime
    ended_at: datetime | None
    target: Target
    goal: Goal
    count: int
    a_day: float
    arms: list[ArmVerdict]
    winner: str | None
    offer: dict[str, float] | None
    warnings: list[str]


def trial_of(db: Database, period: AnyPeriod) -> Sentences:
    settings = restaurant.settings(db)
    trial = Trial(period, ledgers.of_period(db, period, settings))
    return Sentences(trial, settings.currency, is_over=bool(periods.neighbours(db, period)[1]))


def verdict(db: Database, period: AnyPeriod) -> Verdict:
    words, menu = trial_of(db, period), menus.current(db)
    trial, (previous, ended_at) = words.trial, periods.neighbours(db, period)
    # As many of each arm, since more records cover more of the menu.
    served = trial.ledger.arms[~trial.ledger.fell_back]
    latest = min(coverage.MOST_RECORDS, *(int((served == arm).sum()) for arm in trial.shares))
    arms = [
        ArmVerdict(
            *msgspec.structs.astuple(found),
            summary=words.summary(found),
            stopped_at=stop.at if (stop := period.stops.get(found.arm)) else None,
            coverage=coverage.of_arm(db, period, found.arm, latest, menu) if latest else None,
        )
        for found in trial.judgements
    ]
    return Verdict(
        period=period.id,
        previous_period=previous,
        started_at=period.started_at,
        ended_at=ended_at,
        target=period.experiment.target,
        goal=period.experiment.aim,
        count=len(trial.ledger),
        a_day=trial.ledger.a_day,
        arms=arms,
        winner=trial.winner,
        offer=None if ended_at else trial.offer,
        warnings=[*words.warnings(), *_missing_costs(period, menu)],
    )


def _missing_costs(period: AnyPeriod, menu: Menu) -> list[str]:
    by_margin = isinstance(period.experiment, MenuExperiment) and period.experiment.needs_costs
    if not by_margin or menu.costed == len(menu.items):
        return []
    if not menu.costed:
        return ["The menu has no costs any more, so new sessions have no margin."]
    missing = f"{len(menu.items) - menu.costed:,} of {len(menu.items):,}"
    return [f"Items without a cost are taken to have the usual share of margin: {missing}."]
