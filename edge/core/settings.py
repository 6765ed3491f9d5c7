"""A restaurant's currency, its calendar, and the web sites that may call its API."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo, available_timezones

from edge.core.errors import BadInput
from edge.core.money import Currency

DEFAULT_DAY_STARTS_HOUR = 4
_LONGEST_NAME = 60
_NOT_PLACES = {"localtime", "Factory"}  # the machine's own setting, and a mark for having none
_BEFORE_MAITRE = datetime(2025, 1, 1, tzinfo=UTC)
_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


class Daypart(StrEnum):
    """By local time: breakfast from 05:00, lunch from 11:00, dinner from 16:00, late from 22:00."""

    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"
    LATE = "late"

    @classmethod
    def of_hour(cls, local_hour: int) -> "Daypart":
        if 5 <= local_hour < 11:
            return cls.BREAKFAST
        if 11 <= local_hour < 16:
            return cls.LUNCH
        return cls.DINNER if 16 <= local_hour < 22 else cls.LATE

    @property
    def number(self) -> int:
        return _NUMBERS[self]


_NUMBERS = {daypart: number for number, daypart in enumerate(Daypart)}


def now() -> datetime:
    return datetime.now(UTC)


def is_plausible(moment: datetime) -> bool:
    """False for what a clock that lost its time says, such as 1970."""
    return moment > _BEFORE_MAITRE


def zone_named(name: str) -> ZoneInfo:
    known = {zone.casefold(): zone for zone in available_timezones() - _NOT_PLACES}
    if name.casefold() not in known:
        raise BadInput(
            "unknown_zone",
            "{name!r} is not a zone name such as Europe/London",
            field="timezone",
            name=name,
        )
    return ZoneInfo(known[name.casefold()])


def restaurant_name(typed: str) -> str | None:
    if len(name := " ".join(typed.split())) > _LONGEST_NAME:
        raise BadInput(
            "long_name", "use a name of at most {n} characters", field="name", n=_LONGEST_NAME
        )
    return name or None


@dataclass(frozen=True)
class Settings:
    currency: Currency
    zone: ZoneInfo
    day_starts_hour: int
    # Its names in a chain, by which one model tells many stores apart.
    store: str | None = None
    region: str | None = None
    name: str | None = None  # as guests know it

    @classmethod
    def new(
        cls,
        currency: str,
        zone: str,
        day_starts: int = DEFAULT_DAY_STARTS_HOUR,
        name: str | None = None,
    ) -> "Settings":
        return cls(Currency.named(currency), zone_named(zone), day_starts, name=name)

    def to_utc(self, moment: datetime) -> datetime:
        """A time without an offset is in the restaurant's zone."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    def to_local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def daypart(self, moment: datetime) -> Daypart:
        return Daypart.of_hour(self.to_local(moment).hour)

    def business_day(self, moment: datetime) -> date:
        # Wall-clock arithmetic: the day turns at the same local hour when the clocks change.
        return (self.to_local(moment) - timedelta(hours=self.day_starts_hour)).date()

    def start_of(self, business_day: date) -> datetime:
        return self.to_utc(datetime.combine(business_day, time(self.day_starts_hour)))


def origin(typed: str) -> str:
    """As a browser writes it in its `Origin` header."""
    if not (match := _ORIGIN.fullmatch(typed.strip().lower())):
        raise BadInput(
            "bad_origin",
            "{text!r} is not an origin such as https://menu.example.com, with no path or wildcard",
            text=typed[:80],
        )
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")
