"""The Spark job: orders in, a folder of baskets out.

1. Each file's rows are dealt out to their stores (`splitting`).
2. A task imports all of one store's rows (`store_reading`), and sums them up in a `Tally`.
3. The driver adds up the tallies, which is all that it ever holds.
4. The baskets are numbered by time, and written in shards (`sharding`).
"""

import pickle
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from edge.cluster import inputs
from edge.cluster.spark_session import refusals_passed_on, to_read, to_write
from edge.core.errors import BadInput
from edge.db import files
from edge.importing.tabular.options import Options
from edge.training.distributed import folder, pieces, sharding, splitting, store_reading, stored
from edge.training.distributed.facts import Facts
from edge.training.distributed.store_file import StoreFrom
from edge.training.distributed.store_reading import StoreReading
from edge.training.distributed.tally import Tally, summary_of, vocabulary_of

# Baskets, rejected rows and tallies leave a task together, and are told apart by `kind`.
_FOUND = pa.schema(
    {**folder.COLUMNS, "place": pa.int32(), "note": pa.binary(), "kind": pa.string()}
)
_BATCH = 5_000
_TASKS_A_CORE = 8


@dataclass(frozen=True)
class Job:
    paths: list[Path]  # files of orders; with none, the data folders' own
    data_folders: list[Path]
    facts: Facts
    options: Options
    store_from: StoreFrom | None
    max_bad: float
    out: Path

    def __call__(self, spark: SparkSession) -> list[str]:
        """The report."""
        draft = self.out / folder.DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            report = self._write(spark, draft)
            self._replace_with(draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return report

    def _write(self, spark: SparkSession, draft: Path) -> list[str]:
        tasks = _TASKS_A_CORE * spark.sparkContext.defaultParallelism
        by_store = self._pieces(spark, draft).repartition(tasks, "store").groupBy("store")
        schema = from_arrow_schema(_FOUND, prefer_timestamp_ntz=True)
        facts, options = self.facts, self.options

        def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            with refusals_passed_on():
                yield from _of_store(batches, facts, options)

        by_store.applyInArrow(task, schema).write.partitionBy("kind").parquet(
            to_write(draft / "found")
        )
        found = spark.read.schema(schema).parquet(to_read(draft / "found"))
        tally = self._added_up(found.where("kind = 'tally'"))
        sharding.write(found.where("kind = 'basket'"), tally, draft)
        rejected = found.where("kind = 'rejected'").selectExpr("string(note)")
        rejected.write.text(to_write(draft / folder.REJECTED))
        vocabulary = vocabulary_of(tally, facts.catalogue.menu)
        report = list(summary_of(tally, len(self.paths), facts.usual.zone.key))
        files.write_durably(draft / folder.VOCABULARY, msgspec.json.encode(vocabulary))
        files.write_durably(draft / folder.REPORT, "\n".join([*report, ""]).encode())
        return report

    def _pieces(self, spark: SparkSession, draft: Path) -> DataFrame:
        if not self.paths:
            stored.copy(self.data_folders, draft / "stored.parquet")
            return spark.read.parquet(to_read(draft / "stored.parquet"))
        split = splitting.Splitter(self.options, self.store_from, self.facts.usual.store or "")
        return inputs.read_each(spark, self.paths, self.options, split, pieces.SCHEMA)

    def _added_up(self, tallies: DataFrame) -> Tally:
        tally = Tally()
        for row in tallies.select("note").toLocalIterator():
            tally.add(pickle.loads(row.note))
        tally.rejects.require_few(tally.rows, self.max_bad)
        tally.require_shared_ids()
        if not tally.stores:
            raise BadInput("there are no orders; name their files, or import or collect some")
        return tally

    def _replace_with(self, draft: Path) -> None:
        """The vocabulary goes first and returns last, so half a folder is never taken for one."""
        for name in folder.CONTENT:
            if (self.out / name).exists():
                (self.out / name).rename(draft / f"old-{name}")
        for name in reversed(folder.CONTENT):
            (draft / name).rename(self.out / name)


def _of_store(
    batches: Iterable[pa.RecordBatch], facts: Facts, options: Options
) -> Iterator[pa.RecordBatch]:
    packed, rows, store = [], 0, ""
    for batch in batches:
        store = max(
            store, *batch["name"].to_pylist(), key=len
        )  # with its zeros, if any file has them
        packed += batch["piece"].to_pylist()
        if (rows := rows + sum(batch["rows"].to_pylist())) > store_reading.MOST_ROWS:
            raise store_reading.too_many("there are", store, store_reading.MOST_ROWS)
    reading = StoreReading(store, packed, facts, options)
    yield from _batches(
        (*folder.cells(order.number, order.business_day, basket), place, None, "basket")
        for place, (order, basket) in enumerate(reading.baskets())
    )
    reading.tally.rows = rows
    blank = (None,) * (len(_FOUND) - 2)
    yield from _batches((*blank, msgspec.json.encode(r), "rejected") for r in reading.rejected)
    yield from _batches(iter([(*blank, pickle.dumps(reading.tally), "tally")]))


def _batches(rows: Iterator[tuple[Any, ...]]) -> Iterator[pa.RecordBatch]:
    while some := list(islice(rows, _BATCH)):
        yield pa.record_batch(list(zip(*some, strict=True)), schema=_FOUND)
