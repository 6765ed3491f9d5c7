"""`maitre diners`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click
import msgspec

from edge.cli import engines, file_options, options, printing
from edge.cli.messages import worded
from edge.core import limits
from edge.core.errors import BadInput
from edge.core.wording import Notice, counted
from edge.importing.tabular.options import Options
from edge.insights.diners import restaurant_files
from edge.insights.diners.restaurant_files import RestaurantFiles
from edge.insights.diners.settings import LONGEST_LIST, FitOptions, Method
from edge.insights.diners.visit_file import LogOptions, VisitFile, read_visits

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from edge.insights.diners.evaluation import Results
    from edge.insights.diners.fitting import Progress
    from edge.insights.diners.visits import Visits

_EVENT_WEIGHT = click.FloatRange(0, 100)
_TOPICS_LEAK = (
    "Topics from reviews of the hidden visits flatter the machine; "
    "make them from earlier reviews, or from other people's."
)
_top = click.option(
    "--top",
    type=click.IntRange(1, LONGEST_LIST),
    default=FitOptions.top,
    show_default=True,
    help="How many restaurants a list has.",
)


def _pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    parts = [text.partition("=") for text in given]
    if not all(name.strip() and equals for name, equals, _ in parts):
        raise click.BadParameter(f"write {option.metavar}")
    return {name.strip(): value.strip() for name, _, value in parts}


def _events(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    weights = _pairs(context, option, given)
    if any("nan" in weight.casefold() for weight in weights.values()):
        raise click.BadParameter("a weight must be a number")
    return {name: _EVENT_WEIGHT(weight, option, context) for name, weight in weights.items()}


_of_a_log = file_options.all_of(
    click.option(
        "--restaurants", type=options.FILE, help="Their names, cities, cuisines and prices."
    ),
    click.option("--tags", type=options.FILE, multiple=True, help="Restaurants' tags. Repeatable."),
    click.option("--topics", type=options.FILE, help="restaurant-topics.csv, from `reviews fit`."),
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
    click.option("--liked-from", type=float, help="The lowest rating that is not a dislike."),
    file_options.of_decoding,
    file_options.of_columns("diner, restaurant, rating, count or event"),
)


def read_files(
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
    from edge.insights.diners.visits import RestaurantCatalogue, Visits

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
def _progress() -> Iterator["Progress"]:
    """A line on stderr that names the step, where that is a terminal."""
    from tqdm import tqdm

    with tqdm(bar_format="Fitting: {desc} [{elapsed}]", disable=None, leave=False) as line:
        yield lambda step: line.set_description_str(step.replace("_", " "))


_set = click.option(
    "--set",
    "fixed",
    multiple=True,
    metavar="SETTING=VALUE",
    callback=_pairs,
    help="Fix a setting instead of tuning it, as in als-alpha=10. Repeatable.",
)


@click.group()
def diners() -> None:
    """Recommend restaurants to diners. Needs the insights extra."""


@diners.command()
@click.argument(
    "paths", nargs=-1, required=True, type=click.Path(True, path_type=Path), metavar="FILE"
)
@click.option(
    "--out", required=True, type=options.FOLDER, help="The folder for the model and its report."
)
@_of_a_log
@options.choice("--method", Method, help="The default method. Default: as validation finds.")
@_top
@_set
@options.seed
@engines.choice("spark")
@engines.of_spark
def fit(
    paths: tuple[Path, ...],
    out: Path,
    method: Method | None,
    top: int,
    fixed: dict[str, str],
    seed: int,
    engine: str,
    spark: str | None,
    max_bad: float,
    **files: Any,
) -> None:
    """Learn from a log of visits, searches or ratings, in CSV, JSON Lines or xlsx.

    With `--engine spark`, it may be many files and folders, and Parquet too.
    """
    with options.extra("insights"):
        from edge.insights.diners.model import require_room
    require_room(out)
    if engine == engines.ONE_MACHINE:
        engines.refuse_given(("spark", "max_bad"), "needs --engine spark")
        if len(paths) > 1 or paths[0].is_dir():
            raise click.UsageError("a folder, or several files, need --engine spark")
        _fit(out, FitOptions.of(top, seed, method, fixed), list(paths), max_bad, files, None)
        return
    with options.extra("cluster"):
        from edge.cluster import inputs, spark_session
    fit_options = FitOptions.of(top, seed, method, fixed | {"als-by-count": "true"})
    logs = inputs.find_files(paths, but=out)
    printing.say(logs.notes())
    spark_session.run(partial(_fit, out, fit_options, logs.files, max_bad, files), spark)


def _fit(
    out: Path,
    fit_options: FitOptions,
    logs: list[Path],
    max_bad: float,
    files: dict[str, Any],
    spark: "SparkSession | None",
) -> None:
    from edge.insights.diners import evaluation, fitting, publishing
    from edge.insights.diners.model import LEARNERS

    read_log, learners = partial(read_visits, logs[0]), LEARNERS
    if spark:
        from edge.insights.diners import on_spark

        read_log = partial(on_spark.read_visits, spark, logs, max_bad=max_bad)
        learners = LEARNERS | {Method.ALS: partial(on_spark.fit_als, spark)}
    visits, notes = read_files(read_log, **files)
    printing.say(notes)
    click.echo(f"{counted(visits.shape[0], 'diner')}, {counted(visits.shape[1], 'restaurant')}.")
    with _progress() as progress:
        model, folds = fitting.fit(visits, fit_options, progress, final=learners)
        progress("the report")
        validation = evaluation.on_folds(folds, fit_options.top)
        publishing.publish(out, model, validation, notes, worded)
    if validation:
        click.echo("\n".join(("In validation:", *_tables(validation), "")))
    else:
        click.echo(publishing.NOT_VALIDATED)
    click.echo(
        f"The default is {model.default}. Saved to {out}, with report.html and insights.json."
    )


@diners.command()
@click.option(
    "--model", "path", required=True, type=options.FOLDER, help="The folder that fit wrote."
)
@_top
@click.option("--reasons", is_flag=True, help="Give each restaurant's id, name and reason.")
@options.choice("--method", Method, help="Default: the model's own.")
@click.option(
    "--context",
    multiple=True,
    metavar="HEADING=VALUE",
    callback=_pairs,
    help="Recommend for an occasion, as in daypart=lunch. Repeatable.",
)
def recommend(
    path: Path, top: int, reasons: bool, method: Method | None, context: dict[str, str]
) -> None:
    """Read a diner's id a line, and print a JSON list of restaurant ids for each."""
    with options.extra("insights"):
        from edge.insights.diners.model import load
        from edge.insights.diners.recommending import Recommender
    recommender = Recommender(load(path), top, method, context)
    for ids in _waiting_lines():
        lists = recommender.explained(ids) if reasons else recommender.ids(ids)
        click.echo(msgspec.json.Encoder().encode_lines(lists), nl=False)


@diners.command()
@options.existing_file
@_of_a_log
@click.option("--splits", type=click.IntRange(1, 20), default=5, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@_top
@_set
@options.seed
def evaluate(
    file: Path, splits: int, as_json: bool, top: int, fixed: dict[str, str], seed: int, **files: Any
) -> None:
    """Compare every method on restaurants hidden from both training and tuning."""
    with options.extra("insights"):
        from edge.insights.diners import evaluation
    fit_options = FitOptions.of(top, seed, None, fixed)
    visits, notes = read_files(partial(read_visits, file), **files)
    printing.say([*notes, _TOPICS_LEAK] if files["topics"] else notes, err=True)
    with _progress() as progress:
        results = evaluation.on_test_splits(visits, fit_options, splits, progress)
    if as_json:
        click.echo(msgspec.json.encode(results))
        return
    click.echo(
        f"Hid a fifth of the restaurants of {results.diners:,} diners, in "
        f"{counted(splits, 'split')}. The defaults were {', '.join(results.defaults)}."
    )
    click.echo("\n".join(("Brackets are 95% intervals.", *_tables(results))))


def _tables(results: "Results") -> Iterator[str]:
    from edge.insights.diners import publishing

    for table in (publishing.ranking_table(results), publishing.rating_table(results)):
        if table.rows:
            yield ""
            yield from printing.lined_up(table.headings, table.rows)


def _waiting_lines() -> Iterator[list[str]]:
    """All that have arrived: a file is scored in blocks, and a lone question need not wait."""
    stdin, rest = cast(BufferedReader, sys.stdin.buffer), b""
    while chunk := stdin.read1(2**14):
        *lines, rest = (rest + chunk).split(b"\n")
        rest = rest[: limits.LINE_LENGTH]  # no id is this long
        yield [line.decode(errors="replace") for line in lines]
    if rest:
        yield [rest.decode(errors="replace")]
