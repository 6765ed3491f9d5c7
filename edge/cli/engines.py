"""Options of the commands that can run on Spark or Ray."""

from collections.abc import Callable, Collection
from importlib.util import find_spec

import click
from click.core import ParameterSource

from edge.cli import file_options
from edge.cli.options import Command

ONE_MACHINE = "one-machine"


def choice(other: str) -> Callable[[Command], Command]:
    return click.option(
        "--engine",
        type=click.Choice([ONE_MACHINE, other]),
        default=ONE_MACHINE,
        show_default=True,
        help=f"{other} needs the cluster extra.",
    )


of_spark = file_options.all_of(
    click.option("--spark", metavar="MASTER", help="A Spark cluster. Default: a local one."),
    click.option(
        "--max-bad",
        type=click.FloatRange(0, 100),
        default=1,
        show_default=True,
        metavar="PERCENT",
        help="Stop if more of the rows than this cannot be read.",
    ),
)


def refuse_given(names: Collection[str], why: str) -> None:
    """An option that would do nothing must not seem to have been obeyed."""
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name in names:
            raise click.UsageError(f"{option.opts[0]} {why}")


def require(*modules: str) -> None:
    """Without importing them: it is a child process that will."""
    for name in modules:
        if not find_spec(name):
            raise ModuleNotFoundError(name=name)
