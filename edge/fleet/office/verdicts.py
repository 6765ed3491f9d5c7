"""Each store's verdict as it worked it out itself, and the verdict of many stores together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, structs

from edge.core.money import Currency
from edge.core.wording import PLAIN, Phrasebook
from edge.db import Tx
from edge.experiments.model import chain
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.experiments.model.chain import ChainTrial, Sent
from edge.experiments.model.early import mix_summary
from edge.experiments.model.headline import Headline, Tone, headline
from edge.experiments.model.pooling import Pooled, Question, Stratum, pool
from edge.experiments.model.sentences import SHORT_OF_A_WEEK, Sentences
from edge.fleet.office import collected
from edge.fleet.office.stores import Sharing, Store
from edge.fleet.records import SummaryRecord
from edge.fleet.reports import parsed
from edge.reports.verdicts import ArmVerdict, Verdict
from edge.sales.sql.outbox import Kind

NO_VERDICT = "No verdict yet. It rests on the stores that share their sales."
_SHAPES: dict[str, type[Verdict[Any]]] = {
    MenuExperiment.surface: Verdict[MenuExperiment],
    BoardExperiment.surface: Verdict[BoardExperiment],
}


class ChainVerdict(Struct, frozen=True):
    """The fields that a restaurant's verdict has too mean what they do there."""

    headline: Headline
    surface: str
    currency: Currency
    stores: list[str]
    running_in: int  # stores
    settings: Any  # with the shares that the arms have had
    count: int
    a_day: float
    arms: list[ArmVerdict]
    winner: str | None
    warnings: list[str]


class Together(Struct, frozen=True):
    """`in_percent` has only the questions that no single one of `in_money` answers in full."""

    in_money: list[ChainVerdict]
    in_percent: list[Pooled]

    def main(self, surface: str) -> ChainVerdict | None:
        return next((found for found in self.in_money if found.surface == surface), None)


def summary(tx: Tx, store: str) -> SummaryRecord | None:
    """None for a store on 0.1.0."""
    return collected.find(tx, store, Kind.SUMMARY, "", SummaryRecord)


def of_store(tx: Tx, store: str, period: int | None = None) -> dict[str, Verdict[Any]]:
    """By surface: that period's, or else the running ones. A store on 0.1.0 sends none."""
    ids = dict.fromkeys(_SHAPES, period) if period else _running(tx, store)
    found = ((s, collected.find(tx, store, Kind.VERDICT, id, _SHAPES[s])) for s, id in ids.items())
    return {surface: verdict for surface, verdict in found if verdict}


def _running(tx: Tx, store: str) -> dict[str, int]:
    periods = found.periods if (found := summary(tx, store)) else {}
    return {surface: periods[surface] for surface in _SHAPES if surface in periods}


class Evidence(NamedTuple):
    trials: list[ChainTrial]
    in_percent: list[Pooled]

    def worded(self, phrasebook: Phrasebook = PLAIN) -> Together:
        return Together([_told(trial, phrasebook) for trial in self.trials], self.in_percent)


def together(tx: Tx, stores: Sequence[Store], phrasebook: Phrasebook = PLAIN) -> Together:
    return evidence(tx, stores).worded(phrasebook)


def evidence(tx: Tx, stores: Sequence[Store]) -> Evidence:
    sent = [each for store in stores for each in _sent(tx, store)]
    trials = chain.trials(sent)
    asked = _questions(sent)
    answered = {q for trial in trials for q, n in _questions(trial.sent).items() if n == asked[q]}
    pooled = pool((each.store, each.stratum) for each in sent) if asked.keys() - answered else []
    in_percent = [found for found in pooled if found.question not in answered]
    return Evidence(trials, in_percent)


def _questions(sent: list[Sent]) -> Counter[Question]:
    return Counter(each.stratum.question for each in sent)


def _sent(tx: Tx, store: Store) -> Iterator[Sent]:
    if not (currency := store.currency):
        return
    running = _running(tx, store.id)
    is_sending = store.sharing not in (Sharing.OFF, Sharing.CLOSED)
    rows = tx.execute(
        "SELECT key, body FROM records WHERE store = ? AND kind = 'period'", [store.id]
    )
    periods = [(key.split("/")[::-1], parsed(body, list[Stratum]) or []) for key, body in rows]
    for (_, *rest), strata in sorted(periods, key=lambda period: period[0]):  # by their starts
        for stratum in strata:
            is_latest = is_sending and rest[:1] == [str(running.get(stratum.question.surface))]
            yield Sent(store.id, currency, stratum, is_latest, store.sharing is Sharing.CLOSED)


def _told(trial: ChainTrial, phrasebook: Phrasebook) -> ChainVerdict:
    words = Sentences(trial, trial.currency, not trial.running_in, phrasebook)
    answer = headline(words)
    if stops := list(map(phrasebook.word, trial.stops())):
        tone = Tone.MIXED if answer.tone is Tone.GOOD else answer.tone
        answer = structs.replace(answer, tone=tone, reason=" ".join([answer.reason, *stops]))
    arms = [
        ArmVerdict(
            *structs.astuple(found),
            name=words.name(found.arm),
            served=trial.served[found.arm],
            summary=words.summary(found),
            stopped_at=None,
            coverage=None,
            uptake=None,
            attach_rates=None,
            mix_summary=mix_summary(words, found),
        )
        for found in trial.judgements
    ]
    is_early = words.is_short_of_a_week and any(arm.money_a_month for arm in arms)
    warnings = [*words.costs(), *trial.gaps(), *[SHORT_OF_A_WEEK] * is_early]
    return ChainVerdict(
        headline=answer,
        surface=trial.period.experiment.surface,
        currency=trial.currency,
        stores=trial.stores,
        running_in=trial.running_in,
        settings=trial.period.experiment,
        count=trial.count,
        a_day=trial.a_day,
        arms=arms,
        winner=trial.winner,
        warnings=list(map(phrasebook.word, warnings)),
    )
