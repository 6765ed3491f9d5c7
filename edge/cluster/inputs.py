"""Many files, each read whole by one of Spark's tasks with the importers' own readers."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from edge.cluster import parquet_rows
from edge.cluster.rejects import Rejected
from edge.cluster.spark_session import refusals_passed_on
from edge.errors import BadInput, BadRow
from edge.importers import sources
from edge.importers.header import heading_key
from edge.importers.options import Options
from edge.importers.sources import Rows, Source

_ENDINGS = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx")
_HIDDEN = (".", "_", "~")  # such as Spark's _SUCCESS, and an open workbook's lock
_MOST_BROKEN_LINES = 100_000
_TASKS_A_CORE = 4


class File(NamedTuple):
    path: Path
    broken: dict[int, str]  # by row; it fills as the file is read

    def folder_says(self, *headings: str) -> str:
        """The value of a folder such as `store=0042`, as Spark and Hive partition by."""
        pairs = (part.partition("=") for part in self.path.parts[:-1])
        said = {heading_key(key): unquote(value) for key, _, value in pairs if value}
        return next((said[key] for key in map(heading_key, headings) if key in said), "")

    def rejects(self) -> list[Rejected]:
        return [Rejected(str(self.path), row, why) for row, why in self.broken.items()]


Reader = Callable[[File, Source], Iterable[pa.RecordBatch]]


@dataclass
class Excerpt:
    """Some of a file's rows, which the importers can read as if they were all of it."""

    path: Path
    headings: list[str]
    numbered: list[tuple[int, list[str]]]
    ways: list[str] = field(default_factory=lambda: [""])
    has_sheets: bool = False

    def reject(self, row: int, problem: str, /) -> None:
        raise BadRow(self.path, row, problem)

    def top(self, way: str, count: int) -> Rows:
        yield 0, self.headings

    def rows(self, way: str, after: int) -> Rows:
        return iter(self.numbered)

    def drop(self, error: BadRow) -> list[Rejected]:
        """Takes out the row that the error is about, and those with a fault like it."""
        faults = {one.row: one.problem for one in (*error.alike, error)}
        self.numbered = [pair for pair in self.numbered if pair[0] not in faults]
        return [Rejected(str(self.path), row, why) for row, why in faults.items()]


def listed(paths: Iterable[Path], but: Path) -> list[Path]:
    """The files that are named, and the tables in the folders that are. Each comes once.

    `but` is the folder for the results, which may lie among them.
    """
    found = set[Path]()
    for path in (Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100 - keeps links
        if not (files := list(_tables_in(path)) if path.is_dir() else [path]):
            raise BadInput(f"{path}: it holds no file that ends in {', '.join(_ENDINGS)}")
        found.update(file for file in files if not file.is_relative_to(but))
    return sorted(found)


def read_each(
    spark: SparkSession,
    paths: list[Path],
    options: Options,
    read: Reader,
    schema: str,
) -> DataFrame:
    def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for name in (name for batch in batches for name in batch["path"].to_pylist()):
            with refusals_passed_on():
                yield from read_one(Path(os.fsdecode(name)), options, read)

    tasks = min(len(paths), _TASKS_A_CORE * spark.sparkContext.defaultParallelism)
    names = spark.createDataFrame(pa.table({"path": list(map(os.fsencode, paths))}))
    return names.repartition(tasks).mapInArrow(task, schema)


def read_one(path: Path, options: Options, read: Reader) -> Iterator[pa.RecordBatch]:
    with _explained(path):
        if path.stat().st_size:  # a store that was closed may leave an empty file
            with _opened(file := File(path, {}), options) as source:
                yield from read(file, source)


def _tables_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(_HIDDEN):
            continue
        if path.is_dir():
            yield from _tables_in(path)
        elif path.name.casefold().removesuffix(".gz").endswith(_ENDINGS):
            yield path


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        raise BadInput(f"{path}: {error.strerror}; every node must be able to read it") from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise BadInput(f"{path}: it cannot be read to its end ({error}); copy it again") from None


@contextmanager
def _opened(file: File, options: Options) -> Iterator[Source]:
    def reject(row: int, problem: str) -> None:
        file.broken[row] = problem
        if len(file.broken) > _MOST_BROKEN_LINES:
            raise BadRow(file.path, *min(file.broken.items()))

    with file.path.open("rb") as raw:
        is_parquet = raw.read(4) == parquet_rows.MAGIC
    if is_parquet:
        yield parquet_rows.ParquetRows(file.path, reject)
    else:
        with sources.streamed(file.path, options, reject) as source:
            yield source
