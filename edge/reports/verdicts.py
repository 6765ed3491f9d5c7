"""The answer to "does it earn money?", for one period of one experiment."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Generic

import msgspec
from msgspec import Struct

from edge.core.decoding import doc
from edge.core.errors import NotFound
from edge.core.wording import PLAIN, Notice, Phrasebook, notice
from edge.db import Db, Tx, restaurant
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import AnyPeriod, BoardArm, Experiment
from edge.experiments.model.early import mix_summary
from edge.experiments.model.forecast import Outlook
from edge.experiments.model.headline import Headline, headline
from edge.experiments.model.judgement import Judgement
from edge.experiments.model.sentences import SMALL_SHARE, Sentences
from edge.experiments.model.targets import LONGEST_SESSION_S
from edge.experiments.model.verdict import Trial
from edge.impressions.sql import sequences
from edge.menu.model.menu import CategoryRole, Menu
from edge.menu.sql import menus
from edge.reports import attach_rates, outlooks
from edge.reports.sql import lines, outcomes, shown
from edge.reports.sql.shown import Coverage, Uptake

_FEW = 20
_MOST_COVERED = 1_000  # records of each arm
_SERVED_ID = notice("served_sequence_id", "a `sequence_id` that was served")


class ArmVerdict(Judgement, frozen=True, kw_only=True):
    """What one arm has done in a period."""

    name: Annotated[str, doc("What its guests really got, in a few words.")]
    served: Annotated[dict[str, float], doc("What they got: shares from 0 to 1, by source.")]
    summary: Annotated[str, doc("Its result, in English sentences.")]
    stopped_at: Annotated[datetime | None, doc("When it was stopped for harm, or null.")]
    coverage: Annotated[Coverage | None, doc("Null while there are no records to go by.")]
    uptake: Annotated[Uptake | None, doc("Suggestions taken. Null on tablets, or if unknown.")]
    attach_rates: Annotated[
        dict[CategoryRole, float] | None,
        doc("The share of its cars that bought each role, 0 to 1. Null on tablets, or if too few."),
    ]
    mix_summary: Annotated[str | None, doc("`mix` and `volume`, in English sentences; or null.")]


class Verdict(Struct, Generic[Experiment], frozen=True):
    """An experiment's results for one period. New settings begin a new period."""

    headline: Annotated[Headline, doc("Whether it earns money.")]
    period: Annotated[int, doc("This period's number.")]
    previous_period: Annotated[int | None, doc("The period before. Null for the first.")]
    started_at: Annotated[datetime, doc("When the period began.")]
    ended_at: Annotated[datetime | None, doc("When it ended. Null while it runs.")]
    settings: Annotated[Experiment, doc("The settings during the period.")]
    count: Annotated[int, doc("The sessions or cars that were counted.")]
    unmatched: Annotated[int, doc("Left out: sessions with no sequence, or cars with no order.")]
    never_closed: Annotated[int, doc("Sessions that polled over 8 hours ago, with no upload.")]
    a_day: Annotated[float, doc("The usual number of sessions or cars a day.")]
    outlook: Annotated[Outlook | None, doc("What forecasts go by. Null if there is nothing.")]
    arms: Annotated[list[ArmVerdict], doc("Each arm that has a share.")]
    winner: Annotated[str | None, doc("The best arm proven better. Null if none is.")]
    offer: Annotated[Experiment | None, doc("Settings to PUT to give the winner 90%, or null.")]
    warnings: Annotated[list[str], doc("What limits the figures, in English sentences.")]


def trial_of(tx: Tx, period: AnyPeriod) -> Sentences[Trial]:
    """Enough to find a winner or harm. `with_picks` adds the mix."""
    settings = restaurant.settings(tx)
    return Sentences(Trial(period, outcomes.of_period(tx, period, settings)), settings.currency)


def with_picks(tx: Tx, trial: Trial) -> Trial:
    if not trial.has_mix or not trial.is_comparing:
        return trial
    return replace(trial, picks=lines.picks(tx, "session", trial.outcomes, trial.money))


def in_full(tx: Tx, period: AnyPeriod, phrasebook: Phrasebook = PLAIN) -> Sentences[Trial]:
    words, is_over = trial_of(tx, period), experiments_sql.neighbours(tx, period)[1] is not None
    trial = with_picks(tx, words.trial)
    if not is_over and trial.is_comparing:
        past = outlooks.from_the_past(tx, trial, restaurant.settings(tx))
        trial = replace(trial, past=past) if past else trial
    return replace(words, trial=trial, is_over=is_over, phrasebook=phrasebook)


def verdict(tx: Tx, period: AnyPeriod, phrasebook: Phrasebook = PLAIN) -> Verdict[Any]:
    """Its texts are in the words of `phrasebook`."""
    return told(tx, in_full(tx, period, phrasebook))


def told(tx: Tx, words: Sentences[Trial]) -> Verdict[Any]:
    trial, period, menu = words.trial, words.trial.period, menus.current(tx)
    previous, ended_at = experiments_sql.neighbours(tx, period)
    # As many of each arm, since more records cover more of the menu.
    served = trial.outcomes.arms[~trial.outcomes.fell_back]
    latest = min(_MOST_COVERED, *(int((served == arm).sum()) for arm in trial.shares))
    uptakes = shown.uptakes(tx, period.id)
    by_role = attach_rates.by_role(tx, trial, menu) if words.unit == "car" else {}
    arms = [
        ArmVerdict(
            *msgspec.structs.astuple(found),
            name=words.name(found.arm),
            served=trial.served[found.arm],
            summary=words.summary(found),
            stopped_at=stop.at if (stop := period.stops.get(found.arm)) else None,
            coverage=shown.coverage(tx, period, found.arm, latest, menu) if latest else None,
            uptake=uptakes.get(found.arm),
            attach_rates=by_role.get(found.arm),
            mix_summary=mix_summary(words, found),
        )
        for found in trial.judgements
    ]
    unmatched = outcomes.unmatched(tx, period, ended_at)
    long_ago = restaurant.corrected_now(tx) - timedelta(seconds=LONGEST_SESSION_S)
    never_closed = sequences.never_closed(tx, long_ago, period.id)
    open_bills = outcomes.forgotten_bills(tx, period, long_ago)
    warnings = [*words.warnings(), *_gaps(tx, words, unmatched, never_closed, open_bills, menu)]
    return Verdict[Any](
        headline=headline(words, _is_switched_off(tx, words)),
        period=period.id,
        previous_period=previous,
        started_at=period.started_at,
        ended_at=ended_at,
        settings=period.experiment,
        count=len(trial.outcomes),
        unmatched=unmatched,
        never_closed=never_closed,
        a_day=trial.outcomes.a_day,
        outlook=trial.outlook,
        arms=arms,
        winner=trial.winner,
        offer=None if ended_at else trial.offer,
        warnings=list(map(words.phrasebook.word, warnings)),
    )


def _is_switched_off(tx: Tx, words: Sentences[Trial]) -> bool:
    return words.unit == "session" and not words.is_over and menus.current_rules(tx).owners_order


def _gaps(
    tx: Tx, words: Sentences[Trial], unmatched: int, never_closed: int, open_bills: int, menu: Menu
) -> Iterator[Notice]:
    """What the figures do not rest on."""
    many = max(_FEW, len(words.trial.outcomes) * SMALL_SHARE)
    if unmatched > many:
        yield notice(
            "unmatched_records",
            "{count:,} {unit}s lack {lack}, so they are in none of these figures.",
            count=unmatched,
            unit=words.unit,
            lack=_SERVED_ID if words.unit == "session" else "a matching order",
        )
    if never_closed > many:
        yield notice(
            "never_uploaded",
            "{count:,} sessions polled but were never uploaded, so they are left out.",
            count=never_closed,
        )
    if open_bills > many:
        yield notice(
            "bills_never_closed",
            "{count:,} sessions have a bill that nobody has closed, so they are left out.",
            count=open_bills,
        )
    if words.unit == "session":
        yield from _menu_gaps(tx, words, menu)
    elif (share := words.trial.fallback_share(BoardArm.MODEL)) > SMALL_SHARE:
        yield notice(
            "cars_without_model",
            "No model answered {share:.0%} of the `model` arm's cars. "
            "They got suggestions from past orders.",
            share=share,
        )


def _menu_gaps(tx: Tx, words: Sentences[Trial], menu: Menu) -> Iterator[Notice]:
    if switched := len(words.trial.outcomes.uncounted_days):
        yield notice(
            "sessions_in_no_arm",
            "Sessions under the owner's switch count as trade, but in no arm: {count:,}.",
            count=switched,
        )
    if _is_switched_off(tx, words):
        yield notice(
            "new_sessions_left_out",
            "The owner's order is switched on, so new sessions are left out.",
        )
    if words.trial.period.experiment.needs_costs and (missing := len(menu.items) - menu.costed):
        yield notice(
            "items_without_cost",
            "Items without a cost are taken to have the usual share of margin: "
            "{missing:,} of {count:,}.",
            missing=missing,
            count=len(menu.items),
        )


def of_period(
    db: Db, kind: type[Experiment], period: int | None = None, phrasebook: Phrasebook = PLAIN
) -> Verdict[Experiment]:
    """By default, the running one."""
    with db.read() as tx:
        if not period:
            return verdict(tx, experiments_sql.current_period(tx, kind), phrasebook)
        if not isinstance((found := experiments_sql.period_by_id(tx, period)).experiment, kind):
            raise NotFound(
                "other_surfaces_period",
                "period {period} is the {surface}'s",
                field="period",
                period=period,
                surface=found.experiment.surface,
            )
        return verdict(tx, found, phrasebook)
