"""`maitre diners`."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click
import msgspec

from edge.cli import diner_logs, engines, options, printing
from edge.cli.messages import worded
from edge.core import limits
from edge.core.wording import counted
from edge.importing.tabular.options import Options
from edge.insights.diners.settings import LONGEST_LIST, FitOptions, Method
from edge.insights.diners.visit_file import LogOptions, VisitFile, read_visits

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from edge.insights.diners.evaluation import Results
    from edge.insights.diners.model import Learner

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
_set = click.option(
    "--set",
    "fixed",
    multiple=True,
    metavar="SETTING=VALUE",
    callback=diner_logs.pairs,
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
@diner_logs.of_a_log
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
        from edge.insights.diners import folder
        from edge.insights.diners.model import LEARNERS
    folder.require_room(out)
    if engine == engines.ONE_MACHINE:
        engines.refuse_given(("spark", "max_bad"), "needs --engine spark")
        if len(paths) > 1 or paths[0].is_dir():
            raise click.UsageError("a folder, or several files, need --engine spark")
        fit_options = FitOptions.of(top, seed, method, fixed)
        _fit(out, fit_options, partial(read_visits, paths[0]), LEARNERS, files)
        return
    with options.extra("cluster"):
        from edge.cluster import inputs, spark_session
    fit_options = FitOptions.of(top, seed, method, fixed | {"als-by-count": "true"})
    logs = inputs.find_files(paths, but=out)
    printing.say(logs.notes())
    spark_session.run(partial(_fit_on_spark, out, fit_options, logs.files, max_bad, files), spark)


def _fit_on_spark(
    out: Path,
    fit_options: FitOptions,
    logs: list[Path],
    max_bad: float,
    files: dict[str, Any],
    spark: "SparkSession",
) -> None:
    from edge.insights.diners import spark_als, spark_log
    from edge.insights.diners.model import LEARNERS

    read_log = partial(spark_log.read_visits, spark, logs, max_bad=max_bad)
    _fit(out, fit_options, read_log, LEARNERS | {Method.ALS: partial(spark_als.fit, spark)}, files)


def _fit(
    out: Path,
    fit_options: FitOptions,
    read_log: Callable[[Options, LogOptions], VisitFile],
    learners: dict[Method, "Learner"],
    files: dict[str, Any],
) -> None:
    from edge.insights.diners import evaluation, fitting, publishing

    visits, notes = diner_logs.read(read_log, **files)
    printing.say(notes)
    click.echo(f"{counted(visits.shape[0], 'diner')}, {counted(visits.shape[1], 'restaurant')}.")
    with diner_logs.progress() as progress:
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
    callback=diner_logs.pairs,
    help="Recommend for an occasion, as in daypart=lunch. Repeatable.",
)
def recommend(
    path: Path, top: int, reasons: bool, method: Method | None, context: dict[str, str]
) -> None:
    """Read a diner's id a line, and print a JSON list of restaurant ids for each."""
    with options.extra("insights"):
        from edge.insights.diners import folder
        from edge.insights.diners.recommending import Recommender
    recommender = Recommender(folder.load(path), top, method, context)
    for ids in _waiting_lines():
        lists = recommender.explained(ids) if reasons else recommender.ids(ids)
        click.echo(msgspec.json.Encoder().encode_lines(lists), nl=False)


@diners.command()
@options.existing_file
@diner_logs.of_a_log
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
    visits, notes = diner_logs.read(partial(read_visits, file), **files)
    printing.say([*notes, _TOPICS_LEAK] if files["topics"] else notes, err=True)
    with diner_logs.progress() as progress:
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
