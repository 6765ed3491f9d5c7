"""Many files: which ones a list of paths means, and each read whole by one of Spark's tasks."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from edge.cluster.rejects import Rejected
from edge.cluster.spark_session import passing_errors_on
from edge.core.errors import BadInput, BadRow
from edge.core.wording import Notice, notice, short_list
from edge.importing.tabular import sources
from edge.importing.tabular.header import Header, Layout, fields_in, find_header, heading_key
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Reject, Rows, Source
from edge.importing.tabular.table import data_rows

_TABLE = re.compile(r"(\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx)|^part-\d+|^\d+_\d)(\.gz)?$", re.I)
_HIDDEN = (".", "_", "~")  # such as Spark's _SUCCESS, and an open workbook's lock
_NULL = "__HIVE_DEFAULT_PARTITION__"
_MOST_BROKEN_LINES = 100_000
_TASKS_A_CORE = 4
_PARQUET_MAGIC = b"PAR1"
_BATCH_ROWS = 20_000


class InputFiles(NamedTuple):
    files: list[Path]
    passed_over: list[Path]

    def notes(self) -> Iterator[Notice]:
        if names := short_list(list(map(str, self.passed_over)), 3):
            yield notice("files_not_read", "Not read, going by their names: {names}.", names=names)
        if names := short_list([str(path) for path in self.files if not path.stat().st_size], 3):
            yield notice("files_empty", "Empty files: {names}.", names=names)


def find_files(paths: Iterable[Path], but: Path) -> InputFiles:
    """The files that are named, and the tables in the folders that are. Each comes once.

    `but` is the folder for the results, which may lie among them.
    """
    found, others, results = set[Path](), set[Path](), _absolute(but)
    for path in map(_absolute, paths):
        files = {file for file in _files_in(path) if not file.is_relative_to(results)}
        tables = {file for file in files if file == path or _TABLE.search(file.name)}
        if not tables:
            raise BadInput(
                "no_table_files",
                "{path}: it holds no CSV, TSV, JSON Lines, Parquet or xlsx file",
                path=path,
            )
        found |= tables
        others |= files
    return InputFiles(sorted(found), sorted(others - found))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link's target may be this node's alone


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for inner in path.iterdir():
        if not inner.name.startswith(_HIDDEN):
            yield from _files_in(inner)


class File(NamedTuple):
    path: Path
    broken: dict[int, Notice]  # by row; it fills as the file is read

    def partition(self, *headings: str) -> str:
        """The value of a folder such as `store=0042`, as Spark and Hive partition by."""
        pairs = (part.partition("=") for part in self.path.parts[:-1])
        partitions = {heading_key(key): unquote(value) for key, _, value in pairs if value != _NULL}
        return next(filter(None, map(partitions.get, map(heading_key, headings))), "")

    def table(self, source: Source, layout: Layout, options: Options) -> tuple[Header, Rows]:
        """Partitioning moves a column out of the files, into their folders. This moves it back."""
        own = fields_in(source, layout, options) | dict(options.columns).keys()
        partitions = {
            name: self.partition(*h) for name, h in layout.headings.items() if name not in own
        }
        moved = {name: value for name, value in partitions.items() if value}
        header = find_header(
            source, replace(layout, required=layout.required - moved.keys()), options
        )
        rows, values = data_rows(source, header), list(moved.values())
        whole = header._replace(
            cells=[*header.cells, *(layout.headings[name][0] for name in moved)],
            places=header.places | {name: [n] for n, name in enumerate(moved, len(header.cells))},
        )
        return whole, ((number, row + values) for number, row in rows) if moved else rows

    def rejects(self) -> list[Rejected]:
        return [Rejected(str(self.path), row, why) for row, why in self.broken.items()]


Reader = Callable[[File, Source], Iterable[pa.RecordBatch]]


def read_each(
    spark: SparkSession, paths: list[Path], options: Options, read: Reader, schema: pa.Schema
) -> DataFrame:
    @passing_errors_on
    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for name in (name for batch in batches for name in batch["path"].to_pylist()):
            yield from read_one(Path(os.fsdecode(name)), options, read)

    tasks = min(len(paths), _TASKS_A_CORE * spark.sparkContext.defaultParallelism)
    names = spark.createDataFrame(pa.table({"path": list(map(os.fsencode, paths))}))
    return names.repartition(tasks).mapInArrow(task, from_arrow_schema(schema))


def read_one(path: Path, options: Options, read: Reader) -> Iterator[pa.RecordBatch]:
    try:
        if path.stat().st_size:  # a store that was closed may leave an empty file
            with _opened(file := File(path, {}), options) as source:
                yield from read(file, source)
    except (FileNotFoundError, PermissionError) as error:
        raise BadInput(
            "file_not_shared",
            "{path}: {detail}; every node must be able to read it",
            path=path,
            detail=error.strerror,
        ) from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise BadInput(
            "file_cut_short",
            "{path}: it cannot be read to its end ({detail}); copy it again",
            path=path,
            detail=str(error),
        ) from None


@contextmanager
def _opened(file: File, options: Options) -> Iterator[Source]:
    def reject(row: int, problem: Notice) -> None:
        file.broken[row] = problem
        if len(file.broken) > _MOST_BROKEN_LINES:
            raise BadRow(file.path, *min(file.broken.items()))

    with file.path.open("rb") as raw:
        is_parquet = raw.read(4) == _PARQUET_MAGIC
    if is_parquet:
        yield ParquetRows(file.path, reject)
    else:
        with sources.streamed(file.path, options, reject) as source:
            yield source


class ParquetRows:
    """A Parquet file's cells as the text that its CSV would have."""

    has_sheets = False

    def __init__(self, path: Path, reject: Reject) -> None:
        self.path, self.reject, self.views = path, reject, ["Parquet"]
        self._file = parquet.ParquetFile(path, coerce_int96_timestamp_unit="us")
        # Spark and Hive write instants in this old type, which has no place for "UTC".
        self._in_utc = {c.path for c in self._file.schema if c.physical_type == "INT96"}

    def top(self, view: str, count: int) -> Rows:
        yield 0, _flat(self._file.schema_arrow.empty_table()).column_names

    def rows(self, view: str, after: int) -> Rows:
        return enumerate(self._cells(), 1)

    def _cells(self) -> Iterator[list[str]]:
        for batch in self._file.iter_batches(_BATCH_ROWS, use_threads=False):
            table = _flat(pa.table(batch))
            columns = map(self._text, table.column_names, table.columns)
            yield from map(list, zip(*columns, strict=True))

    def _text(self, name: str, column: pa.ChunkedArray) -> list[str]:
        if pa.types.is_nested(column.type):
            return [""] * len(column)
        if name in self._in_utc:
            column = column.cast(pa.timestamp("us", "UTC"))
        if pa.types.is_decimal(column.type) or pa.types.is_floating(column.type):
            numbers = column.to_pylist()
            texts = {number: _plainly(number) for number in set(numbers)}
            return list(map(texts.__getitem__, numbers))
        cells: list[str] = column.cast(pa.string()).fill_null("").to_pylist()
        return cells


def _plainly(number: Decimal | float | None) -> str:
    """With an exponent it would pass for a rounded id, and 1.250 for a thousand and more."""
    if number is None or number != number:
        return ""
    text = f"{Decimal(str(number)):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table
