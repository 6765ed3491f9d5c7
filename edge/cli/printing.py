"""Tables and phrases that several commands print."""

from collections.abc import Iterable, Sequence

import click
from tabulate import tabulate

from edge.cli.messages import worded
from edge.core.wording import Notice, printable


def lined_up(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    return tabulate(rows, headings, "github", disable_numparse=True).splitlines()


def say(lines: Iterable[Notice | str], err: bool = False) -> None:
    """Text from a user's file cannot steer the terminal."""
    for line in lines:
        click.echo(printable(worded(line) if isinstance(line, Notice) else line), err=err)
