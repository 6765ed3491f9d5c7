"""How pages write money, times and the code's own words, and how they read money."""

import hashlib
import re
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from babel.dates import format_timedelta
from babel.numbers import format_currency
from flask import g

from edge.core import limits
from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.experiments.model.sentences import ARM_TITLES
from edge.experiments.model.targets import Scope
from edge.menu.model.availability import Obstacle
from edge.menu.snapshot import MenuConfig

TINTS = 6
WORDS = {
    **ARM_TITLES,
    "tab_value": "What a table spends",
    "margin": "Margin",
    "duration": "Length of stay",
    "revenue_rate": "Takings a minute",
    "feedback": "Stars",
    "arms": "Shares",
    "max_move": "Limit on moves",
    "likelihood": "Most likely to be bought",
    "revenue": "Most likely sales",
    Obstacle.SOLD_OUT: "Sold out",
    Obstacle.HOURS: "Outside its hours",
    Obstacle.PART: "A part is off",
    Obstacle.OPTION: "A choice is off",
}
SCOPES = {Scope.CATEGORY: "What is picked in its category", Scope.SESSION: "The whole visit"}
_PRICE = re.compile(r"\d{1,10}(\.\d{1,10})?|\.\d{1,10}")
_SIGN = r"[^\d.,]{0,4}"  # of a currency
_AMOUNT = re.compile(rf"{_SIGN}(\d[\d.,' ]{{0,20}}?)(?:[.,](\d{{1,3}}))?{_SIGN}")


def _config() -> MenuConfig:
    config: MenuConfig = g.site.appliance.config.current
    return config


def amount(minor_units: float, currency: Currency | None = None) -> Decimal:
    return (currency or _config().settings.currency).amount(round(minor_units))


def money(minor_units: float, currency: Currency | None = None) -> str:
    return _written(round(minor_units), currency or _config().settings.currency)


@lru_cache(maxsize=4096)  # a long menu has thousands of prices, and Babel is slow
def _written(minor_units: int, currency: Currency) -> str:
    value = currency.amount(minor_units)
    decimals = len(f"{value:f}".partition(".")[2])
    pattern = "¤#,##0" + ("." + "0" * decimals if decimals else "")
    return format_currency(value, currency.code, pattern, "en", currency_digits=False)


def rough_change(minor_units: float, currency: Currency | None = None) -> str:
    """To three digits, which is all that an estimate has."""
    whole = re.sub(r"\.0+$", "", money(float(f"{abs(minor_units):.3g}"), currency))
    return ("\u2212" if minor_units < 0 else "+") + f"\u2060{whole}"  # so that no line breaks there


def local(moment: datetime, pattern: str = "%-d %b %Y, %H:%M") -> str:
    return _config().settings.to_local(moment).strftime(pattern)


def ago(moment: datetime) -> str:
    passed = _config().clock.now() - moment
    if passed < timedelta(minutes=1):
        return "just now"
    if passed < timedelta(days=1):
        return format_timedelta(-passed, "minute", 1, True, "short", "en_GB")
    return local(moment)


def word(code: str) -> str:
    return WORDS.get(code, code.replace("_", " ").capitalize())


def with_symbol(price: str) -> str:
    """The change log stores a price as text, with the currency's code."""
    currency = _config().settings.currency
    has_symbol = currency.symbol != currency.code
    return price.replace(f"{currency.code} ", currency.symbol) if has_symbol else price


@lru_cache(maxsize=4096)
def tint(id: str) -> int:
    return hashlib.sha256(id.encode()).digest()[0] % TINTS


def number(value: float) -> str:
    return f"{value:,}"


def percent(hundredths: int) -> str:
    return f"{hundredths / 100:g}%"


_FILTERS = amount, money, percent, rough_change, number, local, ago, tint, word, with_symbol
FILTERS: dict[str, Any] = {function.__name__: function for function in _FILTERS}


def price(typed: str, currency: Currency | None = None) -> int:
    """In minor units. A number field sends a decimal point, whatever the phone's language shows."""
    typed, decimals = typed.strip(), (currency or _config().settings.currency).decimals
    is_number = _PRICE.fullmatch(typed)
    if not is_number or (found := Decimal(typed).scaleb(decimals)) % 1 or found > limits.PRICE:
        raise BadInput(
            "price_mistyped",
            "{typed!r} is not a price with at most {n} decimals.",
            typed=typed[:20],
            n=decimals,
        )
    return int(found)


def searched_for(typed: str, decimals: int) -> int | None:
    """In minor units, from `12.50`, `£1,250` or `12,50 €`. None if it is no amount."""
    if not (match := _AMOUNT.fullmatch(typed)):
        return None
    whole, fraction = re.sub(r"\D", "", match[1]), match[2] or "0"
    if len(fraction) == 3 and decimals < 3:  # those are thousands
        whole, fraction = whole + fraction, "0"
    amount = Decimal(f"{whole}.{fraction}").scaleb(decimals)
    return None if amount > limits.RECORD_REVENUE or amount % 1 else int(amount)
