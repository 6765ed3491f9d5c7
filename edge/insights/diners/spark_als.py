"""Implicit ALS by Spark's MLlib. `als.fit_by_count` has the same objective, to tune it with."""

import numpy as np
import pyarrow as pa
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, SparkSession

from edge.insights.diners import als
from edge.insights.diners.ranking import Factors
from edge.insights.diners.settings import Hyperparameters
from edge.insights.diners.visits import Floats, Visits


def fit(spark: SparkSession, visits: Visits, settings: Hyperparameters, seed: int) -> Factors:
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
