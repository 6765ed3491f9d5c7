"""`maitre report`."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import msgspec

from edge.cli import options, printing, stores
from edge.cli.messages import worded
from edge.core.errors import NotFound
from edge.core.money import Currency
from edge.core.settings import Settings
from edge.core.wording import counted
from edge.db import Db, Tx, restaurant
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import MenuExperiment
from edge.experiments.model.sentences import arm_name, change, pooled_summary, served_name
from edge.fleet.office import verdicts as collected
from edge.fleet.office.stores import SHARING_WORDS, Sharing, Store
from edge.fleet.office.verdicts import ChainVerdict, Together
from edge.reports import verdicts
from edge.reports.verdicts import ArmVerdict, Verdict

_SURFACES = {"menu": ("Tablets", "session"), "board": ("Drive-thru", "car")}
_WIDTH = 96

_Report = tuple[Mapping[str, object], Iterable[str]]  # as JSON, and as text


@click.command()
@click.option("--period", type=click.IntRange(1, 2**53), help="An earlier period, by its number.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with money in minor units.")
@stores.options
@options.data
def report(period: int | None, as_json: bool, choice: stores.Choice | None, folder: Path) -> None:
    """Say whether the learned menus and the suggestions earn money."""
    if choice and period and not choice.is_one_store:
        raise click.ClickException("--period: each store numbers its own; pass one --store")
    if choice:
        with choice.read(folder) as (tx, chosen):
            one = choice.is_one_store
            found, lines = _of_store(tx, chosen[0], period) if one else _of_chain(tx, chosen)
    else:
        found, lines = _own(folder, period)
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
    else:
        printing.say("\n".join(lines).split("\n"))


def _own(folder: Path, period: int | None) -> _Report:
    with Db(folder) as db, db.read() as tx:
        chosen = [experiments_sql.period_by_id(tx, period)] if period else experiments_sql.both(tx)
        found = {p.experiment.surface: verdicts.told(verdicts.facts_of(tx, p)) for p in chosen}
        settings = restaurant.settings(tx)
    return found, _apart(described(*item, settings) for item in found.items())


def _of_store(tx: Tx, store: Store, period: int | None) -> _Report:
    if store.profile and (found := collected.of_store(tx, store.id, period)):
        settings, command = store.profile.settings(store.id), f"maitre report --store {store.id}"
        parts = [described(*item, settings, command) for item in found.items()]
        if store.sharing is not Sharing.CURRENT:
            parts.append(iter([f"This may be old. {store.id}: {SHARING_WORDS[store.sharing]}."]))
        return found, _apart(parts)
    if period:
        raise NotFound(
            "period_not_sent",
            "{store} has sent no period {id}",
            field="period",
            store=store.id,
            id=period,
        )
    return _of_chain(tx, [store])


def _of_chain(tx: Tx, chosen: list[Store]) -> _Report:
    together = collected.together(tx, chosen)
    each = {store.id: collected.of_store(tx, store.id) for store in chosen}
    main = {surface: together.main(surface) for surface in _SURFACES}
    others = [found for found in together.in_money if found not in main.values()]
    rows = [
        [
            store.id,
            SHARING_WORDS[store.sharing],
            *(_answer(each[store.id].get(s)) for s in _SURFACES),
        ]
        for store in chosen
    ]
    headings = ["Store", "Sales", *(title for title, _ in _SURFACES.values())]
    table = printing.lined_up(headings, rows) if rows else []
    lines = _apart([*map(_together, together.in_money), _in_percent(together), table])
    return main | {"others": others, "in_percent": together.in_percent, "stores": each}, lines


def _answer(verdict: Verdict[Any] | None) -> str:
    return verdict.headline.answer if verdict else "no verdict sent"


def _together(verdict: ChainVerdict) -> Iterator[str]:
    title, unit = _SURFACES[verdict.surface]
    where = f"{counted(len(verdict.stores), 'store')} together, in {verdict.currency.code}"
    yield f"{title}: {where}, {counted(verdict.count, unit)}"
    yield from _findings(verdict, unit, verdict.currency)
    if verdict.warnings:
        yield from ("", *(_wrapped(f"Note: {warning}", 2) for warning in verdict.warnings))


def _in_percent(together: Together) -> Iterator[str]:
    if together.in_percent:
        yield "All stores together, in percent"
        yield from (_wrapped(worded(pooled_summary(found)), 2) for found in together.in_percent)
    elif not together.in_money:
        yield collected.NO_VERDICT


def _apart(parts: Iterable[Iterable[str]]) -> Iterator[str]:
    yield "\n\n".join(filter(None, map("\n".join, parts)))


def described(
    surface: str, verdict: Verdict[Any], settings: Settings, command: str = "maitre report"
) -> Iterator[str]:
    title, unit = _SURFACES[surface]
    span = f"from {settings.to_local(verdict.started_at):%Y-%m-%d}"
    if verdict.ended_at:
        span += f" to {settings.to_local(verdict.ended_at):%Y-%m-%d}"
    yield f"{title}: period {verdict.period}, {span}, {counted(verdict.count, unit)}"
    yield from _findings(verdict, unit, settings.currency)
    if notes := list(_notes(surface, verdict, command)):
        yield ""
        yield from (_wrapped(note, 2) for note in notes)


def _findings(verdict: Verdict[Any] | ChainVerdict, unit: str, currency: Currency) -> Iterator[str]:
    yield _wrapped(f"Does it earn money? {verdict.headline.answer}. {verdict.headline.reason}", 0)
    if isinstance(experiment := verdict.settings, MenuExperiment):
        most = experiment.max_move
        limit = "" if most is None else f", moving dishes {most} at most"
        turns = ", while the learners rotate" if experiment.rotation else ""
        yield f"Judged on: {experiment.aim} {experiment.target}{limit}{turns}"
    for arm in verdict.arms:
        yield f"\n  {arm.arm} ({arm.share:.0%}): {counted(arm.count, unit)}"
        if served_name(arm.arm, arm.served) != arm_name(arm.arm):
            yield f"    They got {arm.name}."
        yield from (_wrapped(line, 4) for line in _about(arm, unit, currency))


def _about(arm: ArmVerdict, unit: str, currency: Currency) -> Iterator[str]:
    yield arm.summary
    if arm.mix_summary:
        yield arm.mix_summary
    if arm.guardrails:
        changes = (change(g.measure, g.lift, currency) for g in arm.guardrails)
        yield f"Guardrails: {'; '.join(changes)}."
    if arm.attach_rates:
        rates = (f"{role} {rate:.0%}" for role, rate in arm.attach_rates.items())
        yield f"Attach rates: {', '.join(rates)}."
    if (uptake := arm.uptake) and uptake.conversion:
        sales = currency.format(round(uptake.add_on_sales))
        bought = f"{uptake.conversion:.0%} bought a suggested item, for {sales} a car"
        yield f"{bought}. Some would have done so anyway."
    if covered := arm.coverage:
        featured = "suggested" if unit == "car" else "listed first"
        shares = f"{covered.featured:.0%} of the menu was {featured}, and {covered.sold:.0%} sold"
        yield f"In its latest {counted(covered.of, unit)}, {shares}."


def _notes(surface: str, verdict: Verdict[Any], command: str) -> Iterator[str]:
    yield from (f"Note: {warning}" for warning in verdict.warnings)
    if verdict.offer:
        winner = next(arm.name for arm in verdict.arms if arm.arm == verdict.winner)
        yield (
            f"{winner} is proven, so the control can shrink. That starts a new period. "
            f"PUT this to /v1/experiments/{surface}:"
        )
        yield msgspec.json.encode(verdict.offer).decode()
    if verdict.previous_period:
        yield f"For the period before: {command} --period {verdict.previous_period}"


def _wrapped(text: str, indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
        break_long_words=False,
    )
