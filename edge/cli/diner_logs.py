"""The files and options that `maitre diners fit` and `maitre diners evaluate` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli import file_options, options
from edge.cli.options import Command
from edge.core.errors import BadInput
from edge.core.wording import Notice
from edge.importing.tabular.options import Options
from edge.insights.diners import restaurant_files
from edge.insights.diners.restaurant_files import RestaurantFiles
from edge.insights.diners.visit_file import LogOptions, VisitFile

if TYPE_CHECKING:
    from edge.insights.diners.fitting import Progress
    from edge.insights.diners.visits import Visits

_EVENT_WEIGHT = click.FloatRange(0, 100)


def pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    parts = [text.partition("=") for text in given]
    if not all(name.strip() and equals for name, equals, _ in parts):
        raise click.BadParameter(f"write {option.metavar}")
    return {name.strip(): value.strip() for name, _, value in parts}


def _events(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    weights = pairs(context, option, given)
    if any("nan" in weight.casefold() for weight in weights.values()):
        raise click.BadParameter("a weight must be a number")
    return {name: _EVENT_WEIGHT(weight, option, context) for name, weight in weights.items()}


def of_a_log(command: Command) -> Command:
    return file_options.all_of(
        click.option(
            "--restaurants", type=options.FILE, help="Their names, cities, cuisines and prices."
        ),
        click.option(
            "--tags", type=options.FILE, multiple=True, help="Restaurants' tags. Repeatable."
        ),
        click.option(
            "--topics", type=options.FILE, help="restaurant-topics.csv, from `reviews fit`."
        ),
        click.option(
            "--context",
            multiple=True,
            metavar="HEADING",
            help="A column such as daypart or party size. Repeatable.",
        ),
        click.option(
            "--event",
            "events",
            multiple=True,
            metavar="NAME=WEIGHT",
            callback=_events,
            help="How many visits a kind of event is worth. Repeatable.",
        ),
        click.option("--liked-from", type=float, help="The lowest rating that is no dislike."),
        file_options.of_decoding,
        file_options.of_columns("diner, restaurant, rating, count or event"),
    )(command)


def read(
    read_log: Callable[[Options, LogOptions], VisitFile],
    restaurants: Path | None,
    tags: tuple[Path, ...],
    topics: Path | None,
    context: tuple[str, ...],
    events: dict[str, float],
    liked_from: float | None,
    columns: tuple[tuple[str, str], ...],
    **reading: Any,
) -> tuple["Visits", list[Notice]]:
    """The log, and notes on how it was read."""
    from edge.insights.diners.catalogue import RestaurantCatalogue
    from edge.insights.diners.visits import Visits

    named = [("name" if field == "item" else field, heading) for field, heading in columns]
    beside = tuple(column for column in named if column[0] in restaurant_files.FIELDS)
    own = tuple(column for column in named if column not in beside)
    if beside and not (restaurants or tags or topics):
        raise BadInput(  # not click's error, since it may have to leave a sealed child process
            "column_without_its_file",
            "--column: {name} is read from --restaurants, --tags or --topics",
            name=beside[0][0],
        )
    log = read_log(Options(columns=own, **reading), LogOptions(context, events, liked_from))
    others = RestaurantFiles(log, Options(columns=beside, **reading))
    if restaurants:
        others.read_details(restaurants)
    for path in tags:
        others.read_tags(path)
    if topics:
        others.read_topics(topics)
    visits = Visits.of(log, RestaurantCatalogue.of(log.restaurants.values, others.details))
    return visits, [*log.table.summary(), *others.notes]


@contextmanager
def progress() -> Iterator["Progress"]:
    """A line on stderr that names the step, where that is a terminal."""
    from tqdm import tqdm

    with tqdm(bar_format="Fitting: {desc} [{elapsed}]", disable=None, leave=False) as line:
        yield lambda step: line.set_description_str(step.replace("_", " "))
