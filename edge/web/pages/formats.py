"""How templates write money, times and the code's own words."""

import hashlib
import re
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from babel.numbers import format_currency
from flask import g

from edge.appliance.setup import Setup
from edge.restaurant.rules import Obstacle

TINTS = 6
WORDS = {
    "owner": "Your order",
    "choice": "Learned from what guests pick",
    "correlation": "Learned by correlation",
    "none": "No suggestions",
    "popular": "Best sellers",
    "counts": "Often bought together",
    "model": "The trained model",
    "tab_value": "What a table spends",
    "margin": "Margin",
    "duration": "Length of stay",
    "revenue_rate": "Takings a minute",
    "feedback": "Stars",
    "likelihood": "Most likely to be bought",
    "revenue": "Most likely sales",
    Obstacle.SOLD_OUT: "Sold out",
    Obstacle.HOURS: "Outside its hours",
    Obstacle.PART: "A part is off",
}


def _setup() -> Setup:
    setup: Setup = g.site.appliance.setup.current
    return setup


def amount(minor_units: float) -> Decimal:
    return Decimal(round(minor_units)).scaleb(-_setup().settings.currency.decimals)


def money(minor_units: float) -> str:
    currency = _setup().settings.currency
    pattern = "¤#,##0" + ("." + "0" * currency.decimals if currency.decimals else "")
    return format_currency(amount(minor_units), currency.code, pattern, "en", currency_digits=False)


def rough_change(minor_units: float) -> str:
    """To three digits, which is all that an estimate has."""
    whole = re.sub(r"\.0+$", "", money(float(f"{abs(minor_units):.3g}")))
    return ("\u2212" if minor_units < 0 else "+") + f"\u2060{whole}"  # so that no line breaks there


def local(moment: datetime, pattern: str = "%-d %b %Y, %H:%M") -> str:
    return _setup().settings.to_local(moment).strftime(pattern)


def ago(moment: datetime) -> str:
    passed = _setup().clock.now() - moment
    if passed < timedelta(minutes=1):
        return "just now"
    if passed < timedelta(hours=1):
        return f"{passed // timedelta(minutes=1)} min ago"
    return f"{passed // timedelta(hours=1)} h ago" if passed < timedelta(days=1) else local(moment)


def word(code: str) -> str:
    return WORDS.get(code, code.replace("_", " ").capitalize())


def in_plain_words(sentence: str) -> str:
    """Sentences made for the API name arms and the currency by their codes."""
    currency = _setup().settings.currency
    if currency.symbol != currency.code:
        sentence = sentence.replace(f"{currency.code} ", currency.symbol)
    return re.sub(r"`(\w+)`", lambda code: f"\u201c{word(code[1])}\u201d", sentence)


def tint(id: str) -> int:
    return hashlib.sha256(id.encode()).digest()[0] % TINTS


def number(value: float) -> str:
    return f"{value:,}"


FILTERS: dict[str, Any] = {
    function.__name__: function
    for function in (amount, money, rough_change, local, ago, word, in_plain_words, tint, number)
}
