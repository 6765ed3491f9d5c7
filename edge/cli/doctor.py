"""`maitre doctor`."""

import sys
from pathlib import Path

import click
import msgspec

from edge.cli import options
from edge.cli.messages import worded
from edge.core.wording import counted, printable
from edge.system.health import doctor as examination
from edge.system.health.checks import Level

_COLOURS = {Level.GOOD: "green", Level.WARNING: "yellow", Level.FAULT: "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@options.data
def doctor(as_json: bool, folder: Path) -> None:
    """Examine the database, disk, power, clock, model and broker. It fails if any has a fault."""
    found = []
    for check in examination.checks(folder):
        finding, remedy = worded(check.finding), worded(check.remedy) if check.remedy else ""
        found.append(
            {"name": check.name, "level": check.level, "finding": finding, "remedy": remedy}
        )
        if not as_json:
            level = click.style(f"{check.level:8}", fg=_COLOURS.get(check.level))
            click.echo(f"{level} {check.name:12} {printable(finding)}")
            if remedy:
                click.echo(f"{'':21} {remedy}")
    if as_json:
        click.echo(msgspec.json.encode(found).decode())
    if faults := [check["name"] for check in found if check["level"] is Level.FAULT]:
        sys.exit(f"Error: {counted(len(faults), 'fault')}: {', '.join(faults)}")
