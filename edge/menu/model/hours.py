"""Opening hours, written as `Mon-Fri 06:00-11:00` or `Fri 22:00-02:00`.

They follow the clock on the wall, also on the days that it changes. A range that passes midnight
belongs to the day on which it begins.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from edge.core.errors import BadInput

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_GROUPS = {"daily": range(7), "weekday": range(5), "weekend": range(5, 7)}
_NOON, _DAY_MINUTES = 12 * 60, 24 * 60
_TIME = r"(\d{1,2}(?:[:.]\d\d)?(?:[ap]m)?|noon|midnight)"
_TIMES = re.compile(rf"{_TIME}-{_TIME}")
_SPELLINGS = {
    r"(?<=\d) ?([ap])\.? ?(?:m\b\.?|(?![a-z]))": r"\1m",
    r"\b(?:12(?:[:.]00)? ?)?(?:noon|midday)\b": "noon",
    r"\b12(?:[:.]00)? ?midnight\b": "midnight",
    r"\bevery ?day\b": "daily",
    r"\b(?:from|on|every)\b": "",
    r"\ball day\b": "00:00-24:00",
    r"[&/+]|\band\b": ",",
    r"(?<=[a-z])\.": "",
    r" *(?:[-\u2013\u2014]|\b(?:to|until|till?|through|thru)\b) *": "-",
    r"(?<=[a-z])(?<![ap]m)(?<!noon)(?<!midnight)-(?=\d)": " ",  # Mon-Fri - 7am-11am
}
_EARLIEST_AM = 6 * 60  # without a leading zero
_LATEST_SURELY_PM = 19 * 60  # `5-1am` opens in the afternoon; `11-1am` may open in the morning


class _Ambiguous(ValueError):
    pass


class TimeRange(NamedTuple):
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
    """As they are stored and shown. A semicolon separates ranges too."""
    texts = (text.strip() for several in hours for text in several.split(";"))
    return tuple(dict.fromkeys(str(span) for text in texts if text for span in _ranges(text)))


def is_open(hours: tuple[str, ...], local: datetime) -> bool:
    """No hours means always."""
    return not hours or any(span.holds(local) for text in hours for span in _ranges(text))


def turning_times(hours: tuple[str, ...]) -> set[tuple[int, int]]:
    """The hours and minutes at which `is_open` may change."""
    edges = (edge for text in hours for span in _ranges(text) for edge in (span.opens, span.closes))
    return {divmod(edge % _DAY_MINUTES, 60) for edge in edges}


@lru_cache(maxsize=1024)
def _ranges(text: str) -> tuple[TimeRange, ...]:
    plain = " ".join(text.casefold().split())
    for spelling, usual in _SPELLINGS.items():
        plain = re.sub(spelling, usual, plain)
    try:
        return tuple(_range(*part, text) for part in _parts(plain))
    except _Ambiguous:
        raise BadInput(
            "ambiguous_hours",
            "{text!r} could mean two things; add am or pm to both times, "
            "or write them like 'Mon-Fri 06:00-11:00'",
            field="hours",
            text=text,
        ) from None
    except ValueError:
        raise BadInput(
            "bad_hours", "{text!r} is not like 'Mon-Fri 06:00-11:00'", field="hours", text=text
        ) from None


def _parts(text: str) -> Iterator[tuple[str, str, str]]:
    """The days, opening and closing time of each range. Days stand before or after its times."""
    pieces = _TIMES.split(text)
    days = [piece.strip(" ,:") for piece in pieces[::3]]
    times = zip(pieces[1::3], pieces[2::3], strict=True)
    if len(days) == 1 and days[0]:
        yield days[0], "00:00", "24:00"
        return
    if len(days) == 1 or (days[-1] and days[0]):
        raise ValueError(text)
    step = -1 if days[-1] else 1
    shared: list[str] = []
    for own in days[::step][:-1]:
        shared.append(own or "".join(shared[-1:]))
    yield from ((day, *pair) for day, pair in zip(shared[::step], times, strict=True))


def _range(days: str, first: str, second: str, whole: str) -> TimeRange:
    opens, closes = _minutes(first), _minutes(second)
    if _has_half(second) and _may_be_either(first):
        opens = _nearest(first, closes, -1)
        is_late = opens > closes or opens < 60
        if is_late and not _NOON + 60 <= opens < _LATEST_SURELY_PM:
            raise _Ambiguous
    elif _has_half(first) and _may_be_either(second):
        closes = _nearest(second, opens, 1)
    if opens in (closes, _DAY_MINUTES):
        raise ValueError(whole)
    found = TimeRange(_days(days), opens, closes + _DAY_MINUTES * (closes < opens))
    if _may_be_either(first) and _may_be_either(second) and str(found) != whole:
        _require_24_hour_clock(first, second)
    return found


def _require_24_hour_clock(first: str, second: str) -> None:
    """`6:00-11:00` and `11:00-02:00` are on it. `7-11`, `12:30-2:30`, `5:30-10:00` may not be."""
    if _minutes(first) > _minutes(second):
        is_clear = second.startswith("0")
    else:
        has_minutes = not (first.isdecimal() or second.isdecimal())
        is_clear = first.startswith("0") or (has_minutes and _minutes(first) >= _EARLIEST_AM)
    if not is_clear:
        raise _Ambiguous


def _has_half(time: str) -> bool:
    """Whether it says which half of the day it is in."""
    return time[-1].isalpha()


def _may_be_either(time: str) -> bool:
    return not _has_half(time) and 60 <= _minutes(time) < _NOON + 60


def _nearest(time: str, other: int, direction: int) -> int:
    """In `5:30-10pm` and in `9am-5`, the bare time is the one within twelve hours of the other."""
    apart = direction * (_minutes(time) - other) % _NOON or _NOON
    found = (other + direction * apart) % _DAY_MINUTES
    if time.startswith("0") and found != _minutes(time):
        raise _Ambiguous
    return found


def _days(text: str) -> tuple[int, ...]:
    days: set[int] = set()
    for run in re.split("[, ]+", text or "daily"):
        if group := _GROUPS.get(run.removesuffix("s")):
            days.update(group)
            continue
        first, last = map(_day, run.split("-") if "-" in run else (run, run))
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(sorted(days))


def _day(word: str) -> int:
    stem = word.removesuffix("s")  # Mondays, Weds
    (day,) = (n for n, name in enumerate(_DAYS) if name.casefold().startswith(stem))
    return day


def _minutes(text: str) -> int:
    text = {"noon": "12pm", "midnight": "12am"}.get(text, text)
    hour, minute = (*map(int, re.findall(r"\d+", text)), 0)[:2]
    if text.endswith("m"):
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + 12 * text.endswith("pm")
    if minute > 59 or hour * 60 + minute > _DAY_MINUTES:
        raise ValueError(text)
    return hour * 60 + minute
