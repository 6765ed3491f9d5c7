"""`maitre-sim stress`."""

import ssl
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import click
import numpy as np
from tabulate import tabulate

from firmware_sim.link import Offline, Refused
from firmware_sim.stress import run
from firmware_sim.stress.log import HEADINGS
from firmware_sim.stress.run import FAULTS, Outcome, Plan
from firmware_sim.stress.wire import Target

_PICTURES = (".png", ".svg", ".pdf")
_LATE_MS = 20
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@click.command(context_settings={"show_default": True})
@click.argument("url")
@click.option(
    "--token", required=True, envvar="MAITRE_TOKEN", show_envvar=True, help="A manager's."
)
@click.option("--tablets", type=click.IntRange(1, 3000), default=Plan.tablets)
@click.option("--lanes", type=click.IntRange(0, 60), default=Plan.lanes)
@click.option("--seconds", type=click.FloatRange(1, 86_400), default=Plan.seconds)
@click.option(
    "--poll",
    "poll_s",
    type=click.FloatRange(0.05, 60),
    default=Plan.poll_s,
    help="Seconds between a device's polls.",
)
@click.option(
    "--visit",
    "visit_s",
    type=click.FloatRange(0.1, 86_400),
    default=Plan.visit_s,
    help="Seconds that a party stays.",
)
@click.option(
    "--fault", "faults", type=click.Choice([*FAULTS, "all"]), multiple=True, help="Repeatable."
)
@click.option("--no-staff", is_flag=True, help="Tablets keep their own tabs, and send no tickets.")
@click.option("--timeout", type=click.FloatRange(0.1, 120), default=10, help="Seconds for a call.")
@click.option(
    "--ca", type=click.Path(True, dir_okay=False), help="The appliance's certificate authority."
)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), default="stress.png")
def stress(
    url: str,
    token: str,
    tablets: int,
    lanes: int,
    seconds: float,
    poll_s: float,
    visit_s: float,
    faults: tuple[str, ...],
    no_staff: bool,
    timeout: float,
    ca: str | None,
    plot: Path,
) -> None:
    """Load the appliance at URL on a fixed schedule, then check that it lost nothing.

    It pairs devices and stores simulated sales there, so never use a restaurant's real one.
    """
    if plot.suffix not in _PICTURES or not plot.parent.is_dir():
        raise click.BadParameter(
            "name a png, svg or pdf file in a folder that exists", param_hint="--plot"
        )
    plan = Plan(tablets, lanes, seconds, poll_s, visit_s, FAULTS if "all" in faults else faults)
    try:
        is_here = urlsplit(url).hostname in _THIS_MACHINE  # where it can reach the stand-in
        plan = replace(plan, has_staff=not no_staff, has_printer=is_here and not no_staff)
        outcome = run.stress(
            Target(url, timeout, ssl.create_default_context(cafile=ca)), token, plan
        )
    except (Offline, Refused, ValueError, OSError) as error:
        raise click.ClickException(str(error)) from None
    title = f"{tablets:,} simulated tablets and {lanes} lanes, polling every {poll_s:g} s"
    click.echo("\n".join([f"{title}\n", *_report(outcome), _plotted(outcome, title, plot)]))
    if outcome.findings or outcome.log.error_count:
        raise click.ClickException(" ".join(outcome.findings) or "Some calls failed.")


def _report(outcome: Outcome) -> Iterator[str]:
    log = outcome.log
    yield tabulate(log.rows(), HEADINGS, "github", disable_numparse=True) + "\n"
    if log.faults:
        yield f"Injected: {', '.join(f'{n:,} {what}' for what, n in sorted(log.faults.items()))}."
    if log.lateness and (late_ms := 1000 * np.percentile(log.lateness, 99)) > _LATE_MS:
        yield f"The load was uneven: this machine sent 1% of it over {late_ms:.0f} ms late."
    if not outcome.findings:
        yield f"Each of {outcome.acknowledged:,} acknowledged uploads is stored exactly once."
        if evidence := outcome.evidence:
            rounds = sum(map(len, evidence.rounds.values()))
            yield f"Each of {rounds:,} acknowledged rounds is on the right bill, or with the staff."
            yield f"The {len(evidence.bills):,} closed bills add up to their sessions' revenue."
            if evidence.paper is None:
                yield "Printing was not tested, since the appliance is on another machine."
            else:
                yield "A stand-in printer printed each round, and any repeat as a copy."


def _plotted(outcome: Outcome, title: str, path: Path) -> str:
    if not find_spec("matplotlib"):
        return "For a plot, run: pip install matplotlib"
    from firmware_sim.stress import plot

    try:
        plot.draw(outcome.log, title, path)
    except OSError as error:
        return f"The plot could not be saved: {error}"
    return f"The plot is in {path}."
