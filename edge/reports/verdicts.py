"""The answer to "does it earn money?", for one period of one experiment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Generic

import msgspec
from msgspec import Struct

from edge.core.decoding import doc
from edge.core.wording import PLAIN, Notice, Phrasebook, notice
from edge.db import Tx, restaurant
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
from edge.reports.blocks import Blocks
from edge.reports.sql import outcomes, shown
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


@dataclass(frozen=True)
class Facts:
    """All that a verdict tells, before it is put into words."""

    words: Sentences[Trial]
    previous: int | None
    ended_at: datetime | None
    coverage: dict[str, Coverage | None]  # this and the next two are by arm
    uptakes: dict[str, Uptake]
    attach_rates: dict[str, dict[CategoryRole, float]]
    unmatched: int
    never_closed: int
    is_switched_off: bool
    gaps: list[Notice]

    @property
    def trial(self) -> Trial:
        return self.words.trial


def trial_of(tx: Tx, period: AnyPeriod, blocks: Blocks) -> Sentences[Trial]:
    """Enough to find a winner or harm, without the mix."""
    trial = blocks.read(tx, period, with_picks=False).trial
    return Sentences(trial, restaurant.settings(tx).currency)


def facts_of(tx: Tx, period: AnyPeriod, blocks: Blocks | None = None) -> Facts:
    trial, span, without_order = (blocks or Blocks()).read(tx, period, with_picks=True)
    settings, menu = restaurant.settings(tx), menus.current(tx)
    previous, ended_at = experiments_sql.neighbours(tx, period)
    if ended_at is None and period.experiment.arms.is_comparing:
        past = outlooks.from_the_past(tx, trial, settings)
        trial = replace(trial, past=past) if past else trial
    words = Sentences(trial, settings.currency, is_over=ended_at is not None)
    # As many of each arm, since more records cover more of the menu.
    latest = min(_MOST_COVERED, *map(trial.tally.before_a_stop, trial.shares))
    unmatched = without_order + outcomes.unmatched(tx, period, ended_at, span)
    long_ago = restaurant.corrected_now(tx) - timedelta(seconds=LONGEST_SESSION_S)
    never_closed = sequences.never_closed(tx, long_ago, period.id)
    open_bills, is_board = outcomes.forgotten_bills(tx, period, long_ago), words.unit == "car"
    return Facts(
        words=words,
        previous=previous,
        ended_at=ended_at,
        coverage={arm: shown.coverage(tx, period, arm, latest, menu) for arm in trial.shares},
        uptakes=shown.uptakes(tx, period, span) if is_board else {},
        attach_rates=attach_rates.by_role(tx, trial, menu) if is_board else {},
        unmatched=unmatched,
        never_closed=never_closed,
        is_switched_off=_is_switched_off(tx, words),
        gaps=list(_gaps(tx, words, unmatched, never_closed, open_bills, menu)),
    )


def told(facts: Facts, phrasebook: Phrasebook = PLAIN) -> Verdict[Any]:
    """Its texts are in the words of `phrasebook`."""
    words, trial = replace(facts.words, phrasebook=phrasebook), facts.trial
    period = trial.period
    arms = [
        ArmVerdict(
            *msgspec.structs.astuple(found),
            name=words.name(found.arm),
            served=trial.served[found.arm],
            summary=words.summary(found),
            stopped_at=stop.at if (stop := period.stops.get(found.arm)) else None,
            coverage=facts.coverage[found.arm],
            uptake=facts.uptakes.get(found.arm),
            attach_rates=facts.attach_rates.get(found.arm),
            mix_summary=mix_summary(words, found),
        )
        for found in trial.judgements
    ]
    return Verdict[Any](
        headline=headline(words, facts.is_switched_off),
        period=period.id,
        previous_period=facts.previous,
        started_at=period.started_at,
        ended_at=facts.ended_at,
        settings=period.experiment,
        count=trial.count,
        unmatched=facts.unmatched,
        never_closed=facts.never_closed,
        a_day=trial.a_day,
        outlook=trial.outlook,
        arms=arms,
        winner=trial.winner,
        offer=None if facts.ended_at else trial.offer,
        warnings=list(map(phrasebook.word, [*words.warnings(), *facts.gaps])),
    )


def _is_switched_off(tx: Tx, words: Sentences[Trial]) -> bool:
    return words.unit == "session" and not words.is_over and menus.current_rules(tx).owners_order


def _gaps(
    tx: Tx, words: Sentences[Trial], unmatched: int, never_closed: int, open_bills: int, menu: Menu
) -> Iterator[Notice]:
    """What the figures do not rest on."""
    many = max(_FEW, words.trial.count * SMALL_SHARE)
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
    if switched := words.trial.tally.uncounted:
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
