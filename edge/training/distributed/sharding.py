"""Numbers the baskets by time, and writes them so that any run of rows is a fair sample.

Training can then stream the files as they are. Sorted by time or store, they would need a shuffle
of the whole history for each pass.
"""

import hashlib
import math
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as sql

from edge.cluster.spark_session import to_read, to_write
from edge.training.distributed import folder
from edge.training.distributed.tally import UNDATED, BasketTally

SAMPLE_ORDERS = 50_000
_SAMPLE_STORES = range(10, 200)
_SHARD_ORDERS = 100_000
_FEWEST_SHARDS = 4


def write(found: DataFrame, tally: BasketTally, draft: Path) -> None:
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
    is_chosen = (sql.ifnull("store", sql.lit("")) == chosen.name) & (
        sql.col("place") >= chosen.start
    )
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
