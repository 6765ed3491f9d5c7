"""A Parquet file's cells as the text that its CSV would have."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from edge.importing.tabular.sources import Reject, Rows

MAGIC = b"PAR1"
_BATCH_ROWS = 20_000


class ParquetRows:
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
            return list(
                map({number: _plainly(number) for number in set(numbers)}.__getitem__, numbers)
            )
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
