"""What a person can say about a file. Whatever is left unsaid is found out, or asked."""

from dataclasses import dataclass
from enum import StrEnum


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class Discounts(StrEnum):
    INCLUDED = "included"
    PER_LINE = "per-line"
    PER_ORDER = "per-order"


class PriceKind(StrEnum):
    UNIT = "unit"
    TOTAL = "total"


class RowOrder(StrEnum):
    ADDED = "added"
    SORTED = "sorted"


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    sheet: str | None = None
    no_header: bool = False
    columns: tuple[tuple[str, str], ...] = ()  # a field, and its heading or number; "" for none
    location: str | None = None
    decimal_mark: DecimalMark | None = None
    minor_units: bool | None = None
    dates: DateOrder | None = None
    timezone: str | None = None
    row_order: RowOrder | None = None
    prices: PriceKind | None = None
    discounts: Discounts | None = None
    add_tax: bool | None = None
    fahrenheit: bool = False
    language: str | None = None  # of the months' names
    skip_bad_rows: bool = False


NO_OPTIONS = Options()
