"""Spark, on this machine or on a cluster."""

import os
import pickle
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from edge.cluster import network
from edge.core.errors import MaitreError, NeedsRepair
from edge.core.wording import notice

T = TypeVar("T")
Task = Callable[[Iterator[pa.RecordBatch]], Iterator[pa.RecordBatch]]

_SETTINGS = {
    "spark.app.name": "maitre",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.driver.maxResultSize": "0",  # whatever collects has a limit of its own
    "spark.ui.showConsoleProgress": "false",
}
_LOCAL = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
_LOCAL_MEMORY = "2g"
_QUIET = f"-Dlog4j2.configurationFile={Path(__file__).with_name('log4j2.properties').as_uri()}"
# Secret, so that no text which Spark quotes from a user's file can pass for one of our errors.
_ERROR_MARK = secrets.token_hex(16)


def run(job: Callable[[SparkSession], T], master: str | None) -> T:
    """With no master, on all of this machine's cores and cut off from its network."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise NeedsRepair(
            "no_java", "Spark needs Java 17 or later; on Debian, install default-jre-headless"
        )
    if master is None:
        network.require_namespaces(notice("unsealed_spark", "name a Spark master to go without"))
        return network.call_sealed(partial(_run, job, None))
    if master.startswith("spark://"):
        network.require_answer(master.removeprefix("spark://"), "spark")
    return _run(job, master)


def to_write(path: Path) -> str:
    """With no scheme, a cluster would take it for a path in its own file system."""
    return f"file://{path}"


def to_read(path: Path) -> str:
    """Spark reads every path as a pattern."""
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", to_write(path))


def passing_errors_on(task: Task) -> Task:
    """Only an exception's text reaches the driver, so our errors travel pickled inside it."""
    mark = _ERROR_MARK  # the driver's: an executor that imports this module has another

    def marked(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        try:
            yield from task(batches)
        except MaitreError as error:
            raise RuntimeError(f"{mark}:{pickle.dumps(error).hex()}") from None

    return marked


def _run(job: Callable[[SparkSession], T], master: str | None) -> T:
    with failures_explained(), session(master) as spark:
        return job(spark)


@contextmanager
def failures_explained() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError) as error:
        if ours := re.search(f"{_ERROR_MARK}:([0-9a-f]+)", text := str(error)):
            raise pickle.loads(bytes.fromhex(ours[1])) from None
        causes = re.findall(r"^.*(?:Error|Exception): .*", text, re.MULTILINE)
        detail = (causes[-1] if causes else text).strip()
        raise MaitreError("spark_failed", "Spark failed: {detail}", detail=detail) from None


def session(master: str | None) -> SparkSession:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ["SPARK_SUBMIT_OPTS"] = f"{_QUIET} {os.environ.get('SPARK_SUBMIT_OPTS', '')}"
    builder = SparkSession.builder.master(master or "local[*]").config(map=dict(_SETTINGS))
    if master is None or master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        os.environ.setdefault("SPARK_DRIVER_MEMORY", _LOCAL_MEMORY)
        builder = builder.config(map=dict(_LOCAL))
    return builder.getOrCreate()
