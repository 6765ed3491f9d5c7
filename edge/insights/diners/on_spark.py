"""The two steps that run on Spark: summing event logs of any length, and MLlib's implicit ALS.

The sums are then read as one machine reads a log.
"""

import pickle
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from edge.cluster import inputs
from edge.cluster.inputs import File
from edge.cluster.rejects import Excerpt, Rejects, read_from
from edge.core.errors import BadInput, BadRow
from edge.importing.tabular.cells import is_missing
from edge.importing.tabular.header import Layout, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import NoRows, Table, read_table
from edge.insights.diners import als, visit_file
from edge.insights.diners.ranking import Factors
from edge.insights.diners.settings import Hyperparameters
from edge.insights.diners.visit_file import CONTEXT, LogOptions, VisitFile
from edge.insights.diners.visits import Floats, Visits

MOST_SUMS = 10_000_000
_ROWS_AT_A_TIME = 100_000
_KEYS = ["diner", "restaurant", "rating", "context"]
_SCHEMA = pa.schema(
    {**dict.fromkeys(_KEYS, pa.string()), "weight": pa.float64(), "note": pa.binary()}
)


class _Note(msgspec.Struct):
    """On one file."""

    path: str
    headings: dict[str, str]
    rows: int = 0
    reads_events: set[bool] = set()  # in each stretch of it that has a column for them
    skipped: dict[str, int] = {}
    rejects: Rejects = msgspec.field(default_factory=Rejects)


def read_visits(
    spark: SparkSession, paths: list[Path], options: Options, log: LogOptions, max_bad: float
) -> VisitFile:
    events = inputs.read_each(spark, paths, options, _Reader(options, log), _SCHEMA).persist()
    table = _described(events.where("note IS NOT NULL"), options, max_bad)
    # A pair's rating is the mean of its rows', so rated rows are not summed.
    rated = events.where("rating != ''").select(*_KEYS, "weight")
    summed = events.where("rating = ''").groupBy(*_KEYS).agg(sql.sum("weight").alias("weight"))
    sums = summed.unionByName(rated).persist()
    if not (count := sums.count()):
        raise BadInput("no_usable_events", "{path}: there are no usable rows", path=table.path)
    if count > MOST_SUMS:
        raise BadInput(
            "too_many_pairs",
            "over the limit of {most:,} pairs and ratings; split it by region",
            most=MOST_SUMS,
        )
    found = sums.toArrow()
    events.unpersist()
    sums.unpersist()
    table.rows = array("I", range(1, count + 1))
    table.cells = {name: _shared(found[name]) for name in _KEYS[:3]}
    situations = {text: msgspec.json.decode(text) for text in found["context"].unique().to_pylist()}
    for name in [name for name in table.headings if name.startswith(CONTEXT)]:
        key = heading_key(name)
        table.cells[name] = [situations[text].get(key, "") for text in _shared(found["context"])]
    return visit_file.of_table(table, found["weight"].to_numpy().astype(np.float32), log)


def _described(notes: DataFrame, options: Options, max_bad: float) -> Table:
    """A table with no rows yet, which says how the files were read."""
    rows, files, rejects, skipped, first = 0, 0, Rejects(), Counter[str](), None
    headings: dict[str, tuple[str, str]] = {}
    reads_events = set[bool]()
    for row in notes.select("note").toLocalIterator():
        note = pickle.loads(row.note)
        rows, files, first = rows + note.rows, files + 1, min(first or note.path, note.path)
        rejects.merge(note.rejects)
        skipped.update(note.skipped)
        reads_events |= note.reads_events
        for name, heading in note.headings.items():
            headings.setdefault(heading_key(name), (name, heading))
    if len(reads_events) > 1:
        raise BadInput(
            "events_in_some_files", "the column `type` names known events in only some of the files"
        )
    rejects.require_few(rows, max_bad)
    summary = [read_from(rows, files), *rejects.summary()]
    path = Path(first or "the log")
    return Table(path, options, dict(headings.values()), [], {}, skipped=skipped, notes=summary)


def _shared(column: pa.ChunkedArray) -> list[str]:
    """Equal cells are one string."""
    coded = column.combine_chunks().dictionary_encode()
    return list(map(coded.dictionary.to_pylist().__getitem__, coded.indices.to_numpy()))


@dataclass(frozen=True)
class _Reader:
    options: Options
    log: LogOptions

    def __call__(self, file: File, source: Source) -> Iterator[pa.RecordBatch]:
        layout, options = visit_file.layout_for(self.options, self.log.context)
        (header, rows), note = file.table(source, layout, options), _Note(str(file.path), {})
        while chunk := list(islice(rows, _ROWS_AT_A_TIME)):
            note.rows += len(chunk)
            excerpt = Excerpt(file.path, header.cells, chunk)
            yield from self._sound_rows(excerpt, layout, options, note)
        note.rows += len(file.broken)
        note.rejects.add(file.rejects())
        yield pa.RecordBatch.from_pylist([{"note": pickle.dumps(note)}], _SCHEMA)

    def _sound_rows(
        self, excerpt: Excerpt, layout: Layout, options: Options, note: _Note
    ) -> Iterator[pa.RecordBatch]:
        skipped: dict[str, int] = {}
        while excerpt.numbered:
            try:
                table = read_table(excerpt, layout, options)
                skipped, has_events = table.skipped, "event" in table.cells
                yield self._events(table)
                note.reads_events |= {"event" in table.cells} if has_events else set()
                note.headings |= table.headings
            except BadRow as error:
                note.rejects.add(excerpt.drop(error))
                skipped = {}
                continue
            except NoRows:
                pass
            break
        note.skipped = Counter(note.skipped) + Counter(skipped)

    def _events(self, table: Table) -> pa.RecordBatch:
        weights = visit_file.weigh(table, self.log)
        table.parse("rating", visit_file.read_rating)
        ids = [table.parse(name, visit_file.read_id) for name in ("diner", "restaurant")]
        ratings = table.parse("rating", lambda cell: "" if is_missing(cell) else cell)
        names = [name for name in table.headings if name.startswith(CONTEXT)]
        columns = [table.parse(name, visit_file.context_value) for name in names]
        keys = list(map(heading_key, names))
        situations = list(zip(*columns, strict=True)) or [()] * len(table)
        texts = {s: msgspec.json.encode(dict(zip(keys, s, strict=True))) for s in set(situations)}
        context = list(map(texts.__getitem__, situations))
        return pa.record_batch(
            [*ids, ratings, context, weights, pa.nulls(len(table))], schema=_SCHEMA
        )


def fit_als(spark: SparkSession, visits: Visits, settings: Hyperparameters, seed: int) -> Factors:
    """`als.fit_by_count` has the same objective, to tune it with."""
    counts = visits.matrix(visits.counts).tocoo()
    width = als.width(settings.als_factors, visits.shape)
    pairs = pa.table({"user": counts.row, "item": counts.col, "rating": counts.data})
    blocks = spark.sparkContext.defaultParallelism
    model = ALS(
        rank=width,
        maxIter=als.ROUNDS,
        regParam=als.penalty_a_choice(visits, settings.als_alpha, settings.als_penalty),
        implicitPrefs=True,
        alpha=settings.als_alpha,
        numUserBlocks=blocks,
        numItemBlocks=blocks,
        seed=seed,
    ).fit(spark.createDataFrame(pairs))
    diners, restaurants = visits.shape
    return Factors(
        _matrix(model.userFactors, diners, width), _matrix(model.itemFactors, restaurants, width)
    )


def _matrix(factors: DataFrame, rows: int, width: int) -> Floats:
    """Those who chose nothing, or were never chosen, have zeros."""
    found, matrix = factors.toArrow(), np.zeros((rows, width), np.float32)
    vectors = found["features"].combine_chunks().flatten().to_numpy()
    matrix[found["id"].to_numpy()] = vectors.reshape(-1, width)
    return matrix
