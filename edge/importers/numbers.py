"""Prices and quantities as tills and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from babel.numbers import is_currency

from edge.importers.table import Table
from edge.restaurant import limits
from edge.restaurant.money import Currency

_AMOUNT = re.compile(r"(\D*?) ?([.,]?\d(?:[\d.,'\u2019 ]{0,40}\d)?) ?(\D*)")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:_\d{2,3})*_\d{3}")  # 1_000_000, or India's 10_00_000
_NO_CENTS = re.compile(r"(?<=\d)[.,][-\u2013]+")  # 12,- is twelve
_WHOLE = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?")
_FLOAT_NOISE = Decimal("0.001")  # in minor units: 2.9499999 is a spreadsheet's 2.95
_NO_COST = ("", "-", "\u2013", "?", "n/a")
NO_REFUNDS = "refund rows cannot be imported"
_NOT_A_PRICE = "is not a price such as 12.50"


def read_prices(table: Table, name: str, currency: Currency) -> list[int]:
    """Minor units. The whole column decides whether `1,250` has a decimal or a thousands mark."""
    _require_currency(table, name, currency)
    digits = table.parse(name, lambda cell: _digits(cell, currency))
    marks = _decimal_marks(dict.fromkeys(digits))
    return table.parse(name, lambda cell: _minor_units(_digits(cell, currency), marks, currency))


def read_costs(table: Table, currency: Currency) -> list[int | None]:
    """Rounded, as a recipe's cost has fractions of a cent. Tills write an unknown one as 0."""
    cells = [cell if cell.casefold() not in _NO_COST else "0" for cell in table.column("cost")]
    _require_currency(table, "cost", currency)
    digits = table.parse("cost", lambda cell: _digits(cell, currency, "correct it"), cells)
    marks = _decimal_marks(digits) or _decimal_marks(
        _digits(p, currency) for p in table.cells["price"]
    )
    amounts = table.parse("cost", lambda cell: _amount(cell, marks, currency), digits)
    return [round(amount) if amount else None for amount in amounts]


def read_quantity(cell: str) -> int:
    if re.match(r"-\d", cell):
        raise ValueError(f"is negative; {NO_REFUNDS}")
    if not (match := _WHOLE.fullmatch(cell)):
        raise ValueError("is not a whole number such as 2")
    if int(match[1]) > limits.QUANTITY:
        raise ValueError(f"is over the limit of {limits.QUANTITY}")
    return int(match[1])


def _require_currency(table: Table, name: str, currency: Currency) -> None:
    """As the heading or a currency column states it."""
    table.parse("currency", lambda cell: _check_sign(cell or currency.code, currency))
    for sign in re.findall(r"[(\[](.+)[)\]]", table.headings[name]):
        if (_symbols(sign) or is_currency(sign)) and not _is_ours(sign, currency):
            raise table.error(0, f"{table.headings[name]} is not in {currency.code}")


def _digits(cell: str, currency: Currency, remedy: str = NO_REFUNDS) -> str:
    """The number without its currency sign."""
    if not (match := _AMOUNT.fullmatch(_NO_CENTS.sub("", unicodedata.normalize("NFKC", cell)))):
        raise ValueError(_NOT_A_PRICE)
    before, digits, after = match.groups()
    if set(before + after) & set("-\u2212\u2013("):
        raise ValueError(f"is negative; {remedy}")
    for sign in filter(None, (before.strip("' "), after.strip())):
        _check_sign(sign, currency)
    return str(digits)


def _check_sign(sign: str, currency: Currency) -> None:
    if not _is_ours(sign, currency):
        foreign = _symbols(sign) or is_currency(sign.upper())
        raise ValueError(
            f"is not in this restaurant's {currency.code}" if foreign else _NOT_A_PRICE
        )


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


def _decimal_marks(column: Iterable[str]) -> set[str]:
    return {mark for mark in map(_own_mark, column) if mark}


def _decimal_mark(digits: str, column_marks: set[str], currency: Currency) -> str | None:
    written = re.findall("[.,]", digits)
    if (own := _own_mark(digits)) or not written:
        return own
    if len(column_marks) == 1:
        return next(iter(column_marks))
    if currency.decimals in (0, 3):
        return str(written[0]) if currency.decimals else None
    raise ValueError("could have a decimal or a thousands mark; write it with two decimals")


def _amount(digits: str, column_marks: set[str], currency: Currency) -> Decimal:
    whole, _, fraction = digits.partition(_decimal_mark(digits, column_marks, currency) or "_")
    if not _GROUPED.fullmatch(whole := re.sub(r"\D", "_", whole)) or re.search(r"\D", fraction):
        raise ValueError(_NOT_A_PRICE)
    amount = Decimal(f"0{whole.replace('_', '')}.{fraction}").scaleb(currency.decimals)
    if amount > limits.PRICE:
        raise ValueError(f"is over the limit of {currency.format(limits.PRICE)}")
    return amount


def _minor_units(digits: str, column_marks: set[str], currency: Currency) -> int:
    amount = _amount(digits, column_marks, currency)
    if abs(amount - round(amount)) > _FLOAT_NOISE:
        raise ValueError(f"has more decimals than {currency.code} has")
    return round(amount)
