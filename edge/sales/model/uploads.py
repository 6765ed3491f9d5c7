"""Sessions and orders as devices send them, and how each is stored exactly once.

- A revision that was seen before is a duplicate if its content is the same, else a conflict.
- A higher revision than any seen replaces the record.
- A lower one that arrives late changes nothing.
"""

import hashlib
from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta, field, structs

from edge.core import limits
from edge.core.decoding import Id, StatedTime, Strict
from edge.menu.model.menu import Menu

Weather = Annotated[str, Meta(max_length=32, description="One word, such as rain or clear.")]
Exclusions = Annotated[
    tuple[Annotated[str, Meta(max_length=40)], ...],
    Meta(max_length=30, description="Allergens that the guest must avoid, such as peanut."),
]
Celsius = Annotated[float, Meta(ge=-90, le=70)]
Stars = Annotated[float, Meta(ge=1, le=5)]
Price = Annotated[int, Meta(ge=0, le=limits.PRICE, description="Unit price in minor units.")]
Revision = Annotated[int, Meta(ge=0, le=2**53, description="A higher one replaces the record.")]
# Revision -> fingerprint, for the first and the latest revisions that were stored under one id.
Revisions = dict[int, str]
LATEST_KEPT = 10


class LineUpload(Strict, frozen=True):
    item: Id
    quantity: Annotated[int, Meta(ge=1, le=limits.QUANTITY)]
    price: Price | None = None

    def unit_price(self, menu: Menu) -> int | None:
        """As stated, or else as this menu lists it."""
        listed = menu.items.get(self.item)
        return listed.price if listed and self.price is None else self.price


Lines = Annotated[tuple[LineUpload, ...], Meta(max_length=limits.RECORD_LINES)]


class Feedback(Strict, frozen=True):
    food: Stars | None = None
    drinks: Stars | None = None
    service: Stars | None = None
    menu: Stars | None = None


class Upload(Strict, frozen=True, kw_only=True):
    id: Id
    lines: Lines
    # Nullable, since many JSON libraries write null for whatever was not set.
    stated_revision: Revision | None = field(default=0, name="revision")
    stated_abandoned: bool | None = field(default=False, name="abandoned")

    def __post_init__(self) -> None:
        structs.force_setattr(self, "stated_revision", self.revision)
        structs.force_setattr(self, "stated_abandoned", self.abandoned)

    @property
    def revision(self) -> int:
        return self.stated_revision or 0

    @property
    def abandoned(self) -> bool:
        return bool(self.stated_abandoned)


class SessionUpload(Upload, frozen=True):
    """One party's visit at a tablet."""

    sequence_id: Id | None
    duration_s: Annotated[float, Meta(ge=0, le=limits.DURATION_S)]
    started_at: StatedTime | None = None
    covers: Annotated[int, Meta(ge=1, le=1000)] | None = None
    hidden: Annotated[tuple[Id, ...], Meta(max_length=limits.MENU_DISHES)] | None = None
    feedback: Feedback | None = None


class OrderUpload(Upload, frozen=True):
    """One finished order at the till."""

    at: StatedTime | None = None
    lane: Id | None = None
    weather: Weather | None = None
    temperature_c: Celsius | None = None


class Status(StrEnum):
    STORED = "stored"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    REJECTED = "rejected"


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """What became of one record. Every status is final: the client drops the record."""

    id: str | None
    status: Status
    reason: str | None = None


def fingerprint(upload: Upload) -> str:
    # Sorted and without defaults, so that neither spacing nor a later optional field changes it.
    canonical = msgspec.json.encode(upload, enc_hook=str, order="sorted")
    return hashlib.sha256(canonical).hexdigest()[:32]


def with_revision(seen: Revisions, upload: Upload) -> Revisions:
    first, *later = sorted({**seen, upload.revision: fingerprint(upload)}.items())
    return dict([first, *later[-LATEST_KEPT:]])


def judge(upload: Upload, seen: Revisions) -> Result:
    if upload.revision > max(seen, default=-1):
        return Result(upload.id, Status.STORED)
    if upload.revision not in seen:
        return Result(upload.id, Status.DUPLICATE, f"revision {max(seen)} is already stored")
    if seen[upload.revision] == fingerprint(upload):
        return Result(upload.id, Status.DUPLICATE)
    reason = "id: a different record is stored under it; to correct that one, raise `revision`"
    return Result(upload.id, Status.CONFLICT, reason)
