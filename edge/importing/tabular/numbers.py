"""Amounts of money and quantities, as tills and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property

import numpy as np
from babel.numbers import is_currency
from numpy.typing import NDArray

from edge.core import limits
from edge.core.errors import BadCell
from edge.core.money import Currency
from edge.core.wording import notice
from edge.importing.tabular.options import DecimalMark
from edge.importing.tabular.table import Table

_AMOUNT = re.compile(r"(\D*?) ?([.,]?\d(?:[\d.,'\u2019 ]{0,40}\d)?) ?(\D*)")
_EXPONENT = re.compile(r"\d[.,]\d{1,20}E[-+]\d\d?|\dE[-+]\d\d?", re.IGNORECASE)
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:_\d{2,3})*_\d{3}")  # 1_000_000, or India's 10_00_000
_NO_CENTS = re.compile(r"(?<=\d)[.,][-\u2013]+")  # 12,- is twelve
_MINUS = re.compile("[-\u2212\u2013()]")
_ZERO = re.compile(r"free|[^\w\s]? ?[-\u2013]", re.IGNORECASE)  # an accountant's 0 is a dash
_QUANTITY = re.compile(
    r"([-+\u2212(]?)[x\u00d7]? ?(\d{1,9}(?:[.,]\d{1,20})?|[.,]\d{1,20})[ x\u00d7)]*"
)
_MINOR_UNITS = re.compile(r"cents|pence|minor|\(p\)", re.IGNORECASE)
_SIGNS_IN_A_HEADING = re.compile(r"(?<=[(\[]).+(?=[)\]])|(?<=[a-z][ _])(?:[A-Z]{3}|[$€£¥₹])$")
_FLOAT_NOISE = Decimal("0.001")  # in minor units: 2.9499999 is a spreadsheet's 2.95
_MINOR_SIGNS = {"GBP": "p", "USD": "¢", "EUR": "c"}
_MARKS = {DecimalMark.POINT: ".", DecimalMark.COMMA: ","}


class MoneyColumn:
    """In minor units. The whole table decides whether `1,250` has a decimal or a thousands mark."""

    def __init__(
        self, table: Table, name: str, currency: Currency, most: int = limits.PRICE
    ) -> None:
        self._table, self._name, self._currency, self._most = table, name, currency, most
        heading, chosen = table.headings.get(name, ""), table.options.minor_units
        minor = bool(_MINOR_UNITS.search(heading)) if chosen is None else chosen
        self._scale = Decimal(10) ** currency.decimals
        self._usual_decimals = 0 if minor else currency.usual_decimals
        if minor:  # a heading that only says "minor" may mean the restaurant's own units
            is_iso = chosen or "minor" not in heading.casefold()
            self._scale = 1 / Decimal(currency.iso_scale) if is_iso else Decimal(1)
        for cell in set(table.column("currency")) - {""}:
            if cell.strip() and not _is_ours(cell.strip(), currency):
                index, problem = table.cells["currency"].index(cell), _foreign(currency)
                raise table.cell_error(index, "currency", cell, problem)
        if table.hides_formats and name in ("discount", "cost") and _may_be_shares(table, name):
            why = notice(
                "may_be_percentages",
                "{heading} may hold percentages, which this kind of workbook does not tell from "
                "money; save it as xlsx or CSV",
                heading=heading,
            )
            raise table.question(0, why)
        for sign in _SIGNS_IN_A_HEADING.findall(heading):
            if (_symbols(sign) or is_currency(sign)) and not _is_ours(sign, currency):
                why = notice(
                    "foreign_heading", "{name} is not in {code}", name=heading, code=currency.code
                )
                raise table.question(0, why)

    def prices(self) -> list[int]:
        return self._table.parse(self._name, self._price)

    def costs(self) -> list[int | None]:
        """Rounded, as a recipe's cost has fractions of a cent. Tills write an unknown one as 0."""

        def cost(cell: str) -> int | None:
            unknown = cell.casefold() in ("", "?", "n/a")
            return None if unknown else _rounded(_positive(self._amount(cell))) or None

        return self._table.parse(self._name, cost)

    def amounts(self) -> NDArray[np.int64]:
        """With their signs, and rounded: a till that splits a bill leaves fractions of a cent."""

        def amount(cell: str) -> int:
            return _rounded(self._amount(cell)) if cell else 0

        return self._table.array(self._name, amount, np.int64)

    def _price(self, cell: str) -> int:
        amount = _positive(self._amount(cell))
        if abs(amount - round(amount)) > _FLOAT_NOISE:
            code = self._currency.code
            raise BadCell("too_many_decimals", "has more decimals than {code} has", code=code)
        return round(amount)

    def _amount(self, cell: str) -> Decimal:
        before, digits, after = _split(cell)
        if digits.isdecimal() and not before and after == _MINOR_SIGNS.get(self._currency.code):
            return Decimal(digits[:10])
        for sign in filter(None, (_MINUS.sub("", part).strip("'+ ") for part in (before, after))):
            if not _is_ours(sign, self._currency):
                foreign = _symbols(sign) or is_currency(sign.upper())
                raise _foreign(self._currency) if foreign else _not_a_price()
        whole, _, fraction = digits.partition(self._decimal_mark(digits) or "_")
        if not _GROUPED.fullmatch(whole := re.sub(r"\D", "_", whole)) or re.search(r"\D", fraction):
            raise _not_a_price()
        amount = Decimal(f"0{whole.replace('_', '')}.{fraction}") * self._scale
        if amount > self._most:
            raise _over(self._currency.format(self._most))
        return -amount if _MINUS.search(before + after) else amount

    def _decimal_mark(self, digits: str) -> str | None:
        written = re.findall("[.,]", digits)
        if (own := _own_mark(digits)) or not written:
            return own
        if len(self._marks) == 1:
            return next(iter(self._marks))
        if self._usual_decimals in (0, 3):
            return str(written[0]) if self._usual_decimals else None
        raise _either_mark()

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(self._table, self._name)


def decimal_marks(table: Table, name: str) -> set[str]:
    """Those that the column shows, or else the prices."""
    if table.options.decimal_mark:
        return {_MARKS[table.options.decimal_mark]}
    return _marks_in(table.column(name)) or _marks_in(table.column("price"))


def as_exported(cell: str, marks: set[str]) -> str:
    """A number that a spreadsheet has saved again, such as `1,800.5` or `1 800,5`, as `1800.5`."""
    mark = _own_mark(cell) or ("," if marks == {","} else ".")
    if "," in cell and len(marks) != 1 and not _own_mark(cell):
        raise _either_mark()
    sign, whole, point, fraction = (
        "-" * cell.startswith("-"),
        *cell.removeprefix("-").partition(mark),
    )
    whole = re.sub(r"[.,'\u2019\s]", "_", whole)
    if not _GROUPED.fullmatch(whole):
        return cell
    return sign + whole.replace("_", "") + "." * bool(point) + fraction


def read_quantity(cell: str) -> float:
    """A dish that is weighed, or split between bills, has a fraction. `1.000` is one."""
    if not (match := _QUANTITY.fullmatch(_spelt_out(cell).casefold())):
        raise BadCell("not_a_quantity", "is not a number such as 2")
    if (quantity := float(match[2].replace(",", "."))) > limits.QUANTITY:
        raise _over(limits.QUANTITY)
    return quantity if match[1] in ("", "+") else -quantity


def _may_be_shares(table: Table, name: str) -> bool:
    cells = {cell.lstrip("-") for cell in table.column(name)} - {"", "0"}
    return bool(cells) and all(cell == "1" or cell.startswith("0.") for cell in cells)


def _rounded(amount: Decimal) -> int:
    return int(amount.to_integral_value(ROUND_HALF_UP))


def _positive(amount: Decimal) -> Decimal:
    if amount < 0:
        raise BadCell("negative_amount", "is negative; correct it")
    return amount


def _spelt_out(cell: str) -> str:
    plain = unicodedata.normalize("NFKC", cell)
    return _EXPONENT.sub(lambda number: f"{Decimal(number[0].replace(',', '.')):.8f}", plain)


def _split(cell: str) -> tuple[str, str, str]:
    """The number, and whatever stands on each side of it."""
    text = "0" if _ZERO.fullmatch(cell) else _NO_CENTS.sub("", _spelt_out(cell))
    if not (match := _AMOUNT.fullmatch(text)):
        raise _not_a_price()
    return match[1], match[2], match[3]


def _not_a_price() -> BadCell:
    return BadCell("not_a_price", "is not a price such as 12.50")


def _either_mark() -> BadCell:
    return BadCell("ambiguous_decimal_mark", "could have a decimal or a thousands mark")


def _over(most: object) -> BadCell:
    return BadCell("cell_too_large", "is over the limit of {most}", most=most)


def _foreign(currency: Currency) -> BadCell:
    return BadCell("foreign_cell", "is not in this restaurant's {currency}", currency=currency.code)


def _is_ours(sign: str, currency: Currency) -> bool:
    """`GBP`, `£` and `GB£` all are; so is any lone symbol where English has none, as for pesos."""
    theirs, ours = _symbols(sign), _symbols(currency.symbol)
    letters = sign.upper().strip("".join(theirs) + " ")
    if theirs and (theirs == ours or not ours) and currency.code.startswith(letters):
        return True
    return sign.upper() == currency.code or currency.is_written_as(sign)


def _symbols(text: str) -> set[str]:
    return {character for character in text if unicodedata.category(character) == "Sc"}


def _own_mark(digits: str) -> str | None:
    """The decimal mark, where this number alone shows it."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return None
    if marks.count(marks[-1]) > 1:
        return "," if marks[-1] == "." else "."
    could_be_thousands = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits)
    return None if could_be_thousands else str(marks[-1])


def _marks_in(column: Iterable[str]) -> set[str]:
    numbers = filter(None, map(_AMOUNT.fullmatch, set(column)))
    return {mark for number in numbers if (mark := _own_mark(number[2]))}
