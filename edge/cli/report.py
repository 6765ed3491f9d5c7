"""`maitre report`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from edge.cli import options
from edge.core.settings import Settings
from edge.core.wording import counted
from edge.db import Db, restaurant
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import MenuExperiment
from edge.experiments.model.sentences import arm_name, change, served_name
from edge.reports import verdicts
from edge.reports.verdicts import ArmVerdict, Verdict

_SURFACES = {"menu": ("Tablets", "session"), "board": ("Drive-thru", "car")}
_WIDTH = 96


@click.command()
@click.option("--period", type=click.IntRange(1, 2**53), help="An earlier period, by its number.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with money in minor units.")
@options.data
def report(period: int | None, as_json: bool, folder: Path) -> None:
    """Say whether the learned menus and the suggestions earn money."""
    with Db(folder) as db, db.read() as tx:
        chosen = [experiments_sql.period_by_id(tx, period)] if period else experiments_sql.both(tx)
        found = {each.experiment.surface: verdicts.verdict(tx, each) for each in chosen}
        settings = restaurant.settings(tx)
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
    else:
        click.echo("\n\n".join("\n".join(described(*item, settings)) for item in found.items()))


def described(surface: str, verdict: Verdict[Any], settings: Settings) -> Iterator[str]:
    title, unit = _SURFACES[surface]
    span = f"from {settings.to_local(verdict.started_at):%Y-%m-%d}"
    if verdict.ended_at:
        span += f" to {settings.to_local(verdict.ended_at):%Y-%m-%d}"
    yield f"{title}: period {verdict.period}, {span}, {counted(verdict.count, unit)}"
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
        yield from (_wrapped(line, 4) for line in _about(arm, unit, settings))
    if notes := list(_notes(surface, verdict)):
        yield ""
        yield from (_wrapped(note, 2) for note in notes)


def _about(arm: ArmVerdict, unit: str, settings: Settings) -> Iterator[str]:
    yield arm.summary
    if arm.mix_summary:
        yield arm.mix_summary
    if arm.guardrails:
        changes = (change(g.measure, g.lift, settings.currency) for g in arm.guardrails)
        yield f"Guardrails: {'; '.join(changes)}."
    if arm.attach_rates:
        rates = (f"{role} {rate:.0%}" for role, rate in arm.attach_rates.items())
        yield f"Attach rates: {', '.join(rates)}."
    if (uptake := arm.uptake) and uptake.conversion:
        sales = settings.currency.format(round(uptake.add_on_sales))
        bought = f"{uptake.conversion:.0%} bought a suggested item, for {sales} a car"
        yield f"{bought}. Some would have done so anyway."
    if covered := arm.coverage:
        featured = "suggested" if unit == "car" else "listed first"
        shares = f"{covered.featured:.0%} of the menu was {featured}, and {covered.sold:.0%} sold"
        yield f"In its latest {counted(covered.of, unit)}, {shares}."


def _notes(surface: str, verdict: Verdict[Any]) -> Iterator[str]:
    yield from (f"Note: {warning}" for warning in verdict.warnings)
    if verdict.offer:
        winner = next(arm.name for arm in verdict.arms if arm.arm == verdict.winner)
        yield (
            f"{winner} is proven, so the control can shrink. That starts a new period. "
            f"PUT this to /v1/experiments/{surface}:"
        )
        yield msgspec.json.encode(verdict.offer).decode()
    if verdict.previous_period:
        yield f"For the period before: maitre report --period {verdict.previous_period}"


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
