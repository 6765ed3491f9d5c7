"""The Spark job: orders in, a folder of baskets out.

1. Each file's rows are dealt out to their stores (`splitting`).
2. A task imports all of one store's rows (`store_reading`), and sums them up in a `BasketTally`.
3. The driver adds up the tallies, which is all that it ever holds.
4. The baskets are numbered by time, and written in shards.
"""

import hashlib
import math
import pickle
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema

from edge.cluster import inputs
from edge.cluster.spark_session import passing_errors_on, to_read, to_write
from edge.core.errors import BadInput
from edge.core.wording import Notice, printable
from edge.db import files
from edge.importing.tabular.options import Options
from edge.training.distributed import folder, pieces, splitting, store_reading
from edge.training.distributed.facts import ChainFacts, StoreFrom
from edge.training.distributed.store_reading import StoreReading
from edge.training.distributed.tally import UNDATED, BasketTally, summary_of, vocabulary_of

Wording = Callable[[Notice], str]

# Baskets, rejected rows and tallies leave a task together, and are told apart by `kind`.
_FOUND = pa.schema(
    {**folder.COLUMNS, "place": pa.int32(), "note": pa.binary(), "kind": pa.string()}
)
_BATCH = 5_000
_TASKS_A_CORE = 8
SAMPLE_ORDERS = 50_000
_SAMPLE_STORES = range(10, 200)
_SHARD_ORDERS = 100_000
_FEWEST_SHARDS = 4


@dataclass(frozen=True)
class BasketJob:
    paths: list[Path]  # files of orders; with none, the data folders' own
    data_folders: list[Path]
    facts: ChainFacts
    options: Options
    store_from: StoreFrom | None
    max_bad: float
    out: Path
    word: Wording  # the front end's, for the report and the rejected rows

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

        task = passing_errors_on(partial(_of_store, self.facts, self.options, self.word))
        results = by_store.applyInArrow(task, schema)
        results.write.partitionBy("kind").parquet(to_write(draft / "found"))
        found = spark.read.schema(schema).parquet(to_read(draft / "found"))
        tally = self._added_up(found.where("kind = 'tally'"))
        _write_shards(found.where("kind = 'basket'"), tally, draft)
        rejected = found.where("kind = 'rejected'").selectExpr("string(note)")
        rejected.write.text(to_write(draft / folder.REJECTED))
        vocabulary = vocabulary_of(tally, self.facts.catalogue.menu)
        summary = summary_of(tally, len(self.paths), self.facts.usual.zone.key)
        report = [printable(self.word(line)) for line in summary]
        files.write_durably(draft / folder.VOCABULARY, msgspec.json.encode(vocabulary))
        files.write_durably(draft / folder.REPORT, "\n".join([*report, ""]).encode())
        return report

    def _pieces(self, spark: SparkSession, draft: Path) -> DataFrame:
        if not self.paths:
            pieces.copy_stored(self.data_folders, draft / "stored.parquet")
            return spark.read.parquet(to_read(draft / "stored.parquet"))
        split = splitting.Splitter(self.options, self.store_from, self.facts.usual.store or "")
        return inputs.read_each(spark, self.paths, self.options, split, pieces.SCHEMA)

    def _added_up(self, tallies: DataFrame) -> BasketTally:
        tally = BasketTally()
        for row in tallies.select("note").toLocalIterator():
            tally.add(pickle.loads(row.note))
        tally.rejects.require_few(tally.rows, self.max_bad)
        tally.require_shared_ids()
        if not tally.stores:
            raise BadInput(
                "no_chain_orders",
                "there are no orders; name their files, or import or collect some",
            )
        return tally

    def _replace_with(self, draft: Path) -> None:
        """The vocabulary goes first and returns last, so half a folder is never taken for one."""
        for name in folder.CONTENT:
            if (self.out / name).exists():
                (self.out / name).rename(draft / f"old-{name}")
        for name in reversed(folder.CONTENT):
            (draft / name).rename(self.out / name)


def _of_store(
    facts: ChainFacts, options: Options, word: Wording, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    packed, rows, store = [], 0, ""
    for batch in batches:
        store = max(store, *batch["name"].to_pylist(), key=len)  # with any zeros that a file has
        packed += batch["piece"].to_pylist()
        if (rows := rows + sum(batch["rows"].to_pylist())) > store_reading.MOST_ROWS:
            raise store_reading.too_many(store, store_reading.MOST_ROWS)
    reading = StoreReading(store, packed, facts, options)
    yield from _batches(
        (*folder.cells(order.number, order.business_day, basket), place, None, "basket")
        for place, (order, basket) in enumerate(reading.baskets())
    )
    reading.tally.rows = rows
    blank = (None,) * (len(_FOUND) - 2)
    rejected = (row._asdict() | {"reason": word(row.reason)} for row in reading.rejected)
    yield from _batches((*blank, msgspec.json.encode(row), "rejected") for row in rejected)
    yield from _batches([(*blank, pickle.dumps(reading.tally), "tally")])


def _batches(rows: Iterable[tuple[Any, ...]]) -> Iterator[pa.RecordBatch]:
    for chunk in pieces.chunks(rows, _BATCH):
        yield pa.record_batch(list(zip(*chunk, strict=True)), schema=_FOUND)


def _write_shards(found: DataFrame, tally: BasketTally, draft: Path) -> None:
    """So that any run of rows is a fair sample, and training can stream the files as they are.

    Sorted by time or store, they would need a shuffle of the whole history for each pass.
    """
    spark, shards = found.sparkSession, math.ceil(tally.days.total() / _SHARD_ORDERS)
    shards, lot = max(shards, _FEWEST_SHARDS), sql.xxhash64("serial")
    (
        _numbered(found, tally)
        .select("serial", "place", *folder.COLUMNS, sql.pmod(lot, sql.lit(shards)).alias("shard"))
        .repartition(shards, "shard")
        .sortWithinPartitions("shard", lot)
        .write.partitionBy("shard")
        .parquet(to_write(draft / folder.BASKETS))
    )
    starts = sample_starts(tally)
    chosen = spark.createDataFrame(pa.table({"name": [*starts], "start": [*starts.values()]}))
    store, place = sql.ifnull("store", sql.lit("")), sql.col("place")
    is_chosen = (store == chosen.name) & (place >= chosen.start)
    written = spark.read.parquet(to_read(draft / folder.BASKETS)).drop("shard")
    sample = written.join(sql.broadcast(chosen), is_chosen, "semi")
    sample.repartition(1).write.parquet(to_write(draft / folder.SAMPLE))


def sample_starts(tally: BasketTally) -> dict[str, int]:
    """For the stores whose newest orders the gate is to see, the place of the first of those."""
    days, total = sorted(tally.days), tally.days.total()
    sums = accumulate(tally.days[day] for day in days)
    lately = next(day for day, count in zip(days, sums, strict=True) if count >= 0.9 * total)

    def turn(store: str) -> tuple[bool, bytes]:
        return tally.stores[store].last_day < lately, hashlib.sha256(store.encode()).digest()

    stores, left, starts = sorted(tally.stores, key=turn), SAMPLE_ORDERS, {}
    share = left if total <= left else left // min(len(stores), _SAMPLE_STORES.start)
    for store in stores[: _SAMPLE_STORES.stop]:
        if taken := min(tally.stores[store].baskets, share, left):
            starts[store], left = tally.stores[store].baskets - taken, left - taken
    return starts


def _numbered(found: DataFrame, tally: BasketTally) -> DataFrame:
    """Each day is ranked by itself. One ranking of them all would run on a single core."""
    days = sorted(tally.days)
    before = [0, *accumulate(tally.days[day] for day in days[:-1])]
    offsets = found.sparkSession.createDataFrame(pa.table({"day": days, "before": before}))
    rank = sql.row_number().over(Window.partitionBy("day").orderBy("placed_by", "store", "place"))
    dated = found.withColumn("day", sql.ifnull("business_day", sql.lit(UNDATED)))
    return dated.join(sql.broadcast(offsets), "day").withColumn("serial", offsets.before + rank - 1)
