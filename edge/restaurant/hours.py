"""Opening hours, written as `Mon-Fri 06:00-11:00` or `Fri 22:00-02:00`.

They follow the clock on the wall, also on the days that it changes. A stretch that passes midnight
belongs to the day on which it begins.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from edge.errors import BadInput

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY_MINUTES = 24 * 60
_TIME = r"(\d{1,2}(?:[:.]\d\d(?: ?[ap]m)?| ?[ap]m))"
_STRETCH = re.compile(rf"([a-z, -]*?)[ :]*(?:{_TIME}-{_TIME})?")


class Stretch(NamedTuple):
    days: tuple[int, ...]  # Monday is 0
    opens: int  # in minutes after midnight
    closes: int  # past 24:00 if it closes on the next day

    def holds(self, local: datetime) -> bool:
        minute, day = local.hour * 60 + local.minute, local.weekday()
        return (day in self.days and self.opens <= minute < self.closes) or (
            (day - 1) % 7 in self.days and minute + _DAY_MINUTES < self.closes
        )

    def __str__(self) -> str:
        names = [_DAYS[day][:3] for day in self.days]
        unbroken = len(names) > 2 and self.days[-1] - self.days[0] == len(names) - 1
        days = f"{names[0]}-{names[-1]}" if unbroken else ",".join(names)
        times = self.opens, self.closes - _DAY_MINUTES * (self.closes > _DAY_MINUTES)
        return f"{days} " + "-".join(f"{time // 60:02}:{time % 60:02}" for time in times)


def tidied(hours: Iterable[str]) -> tuple[str, ...]:
    """As they are stored and shown. A semicolon separates stretches too."""
    texts = (text.strip() for several in hours for text in several.split(";"))
    return tuple(dict.fromkeys(str(_stretch(text)) for text in texts if text))


def is_open(hours: tuple[str, ...], local: datetime) -> bool:
    """No hours means always."""
    return not hours or any(_stretch(text).holds(local) for text in hours)


@lru_cache(maxsize=1024)
def _stretch(text: str) -> Stretch:
    plain = re.sub(r" ?(?:[-\u2013\u2014]|\bto\b) ?", "-", " ".join(text.casefold().split()))
    try:
        if not (match := _STRETCH.fullmatch(plain)):
            raise ValueError(text)
        opens, closes = _minutes(match[2] or "0:00"), _minutes(match[3] or "24:00")
        may_mean_pm = closes < opens <= 12 * 60 and re.fullmatch(r"[1-9][:.]\d\d", match[3])
        if may_mean_pm or opens in (closes, _DAY_MINUTES):
            raise ValueError(text)
        return Stretch(_days(match[1]), opens, closes + _DAY_MINUTES * (closes < opens))
    except ValueError:
        raise BadInput(f"{text!r} is not like 'Mon-Fri 06:00-11:00'", "hours") from None


def _days(text: str) -> tuple[int, ...]:
    if text in ("", "daily", "every day"):
        return tuple(range(7))
    days: set[int] = set()
    for run in re.split("[, ]+", text):
        first, last = map(_day, run.split("-") if "-" in run else (run, run))
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(sorted(days))


def _day(word: str) -> int:
    (day,) = (n for n, name in enumerate(_DAYS) if name.casefold().startswith(word))
    return day


def _minutes(text: str) -> int:
    hour, minute = (*map(int, re.findall(r"\d+", text)), 0)[:2]
    if text.endswith("m"):
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + 12 * text.endswith("pm")
    if minute > 59 or hour * 60 + minute > _DAY_MINUTES:
        raise ValueError(text)
    return hour * 60 + minute
