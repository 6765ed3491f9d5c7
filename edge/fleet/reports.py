"""What a store tells head office about itself."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, TypeVar

from msgspec import Meta, Raw, Struct

from edge.alerts.model.problems import Problem
from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.core.wording import printable

HEALTH_KEPT_S = 7 * 24 * 3600  # by the broker, which counts it down and so gives a report's age
_LONGEST_TEXT = 500

T = TypeVar("T")
ReleaseNumber = Annotated[int, Meta(ge=1, le=2**53)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Moment = Annotated[datetime, Meta(tz=True)]
Text = Annotated[str, Meta(max_length=_LONGEST_TEXT)]


class ReleaseState(StrEnum):
    FETCHING = "fetching"
    STALLED = "stalled"  # a chunk is missing or bad; the store keeps asking for it
    LOADING = "loading"
    READY = "ready"  # a menu that waits for its day
    SERVING = "serving"
    OVERRIDDEN = "set aside"  # someone at the store chose another model
    IGNORED = "ignored"  # out of date, which says nothing about its model
    REFUSED = "refused"
    FAILED = "failed"  # in service


TAKEN = {ReleaseState.READY, ReleaseState.SERVING}
FAILURES = {ReleaseState.REFUSED, ReleaseState.FAILED}


class Report(Struct, frozen=True):
    """`release` is null where a manifest could not be read."""

    release: ReleaseNumber | None
    state: ReleaseState
    reason: Text = ""

    @classmethod
    def of(cls, release: int | None, state: ReleaseState, reason: object) -> "Report":
        return cls(release, state, shortened(str(reason)))

    def __str__(self) -> str:
        reason = f": {printable(self.reason)}" if self.reason else ""
        return f"release {self.release or '(unreadable)'} {self.state}{reason}"


class OpeningHours(Struct, frozen=True):
    """When the store usually sells. No `ranges` means always."""

    timezone: Text
    ranges: Annotated[tuple[Text, ...], Meta(max_length=50)]


class Vitals(Struct, frozen=True):
    """`last_upload` is when a device last delivered a session or an order.

    `problems` is for people, and `coded` for alerts. Version 0.1.0 sends neither that nor `hours`.
    """

    software: Text
    model: Text | None
    disk_free: Count
    clock: Moment
    clock_is_synchronised: bool
    fallback_rate: Annotated[float, Meta(ge=0, le=1)] | None
    last_upload: Moment | None
    problems: Annotated[tuple[Text, ...], Meta(max_length=50)]
    coded: Annotated[tuple[Problem, ...], Meta(max_length=50)] | None = None
    hours: OpeningHours | None = None


class MenuHealth(Struct, frozen=True):
    """Apart from the other reports, which version 0.1.0's head office takes to be on models."""

    releases: Annotated[tuple[Report, ...], Meta(max_length=10)]
    floor: Count


class Health(Struct, frozen=True):
    vitals: Vitals
    releases: Annotated[tuple[Report, ...], Meta(max_length=10)]
    floor: Count
    keys: frozenset[Text]
    waiting: Count | None  # the size of the outbox, or null if the store does not share
    is_behind: bool = False  # batches are full, or go unanswered
    menus: MenuHealth | None = None  # null if the store cannot take them

    @property
    def reports(self) -> tuple[Report, ...]:
        """On models and menus. No two releases have one number."""
        return self.releases + (self.menus.releases if self.menus else ())

    def on(self, release: int) -> Report | None:
        return next((report for report in self.reports if report.release == release), None)


class StorePresence(Struct, frozen=True):
    """Also a claim to the store's id: of two boxes, that with the higher `generation` keeps it."""

    online: bool
    generation: Count
    box: Text
    has_left: bool = False  # the fleet, so its silence is no incident

    def outranks(self, other: "StorePresence") -> bool:
        return self.box != other.box and (self.generation, self.box) > (other.generation, other.box)


def shortened(text: str) -> str:
    return text[:_LONGEST_TEXT]


def parsed(payload: bytes | Raw, shape: type[T]) -> T | None:
    """None for a message that is empty or malformed."""
    try:
        return decode(payload, shape)
    except BadInput:
        return None
