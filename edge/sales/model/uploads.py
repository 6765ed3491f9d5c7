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
from edge.core.decoding import Id, StatedTime, Strict, doc
from edge.menu.model.menu import Menu

Weather = Annotated[str, doc("One word, such as rain. Null if unknown.", max_length=32)]
Exclusions = Annotated[
    tuple[Annotated[str, Meta(max_length=40)], ...],
    doc("Allergens that the guest must avoid, such as peanut. Null: none.", max_length=30),
]
Celsius = Annotated[float, doc("Outside, in degrees Celsius. Null if unknown.", ge=-90, le=70)]
ItemIds = Annotated[tuple[Id, ...], Meta(max_length=limits.MENU_DISHES)]
Stars = Annotated[float, Meta(ge=1, le=5)]
Price = Annotated[int, Meta(ge=0, le=limits.PRICE)]
Revision = Annotated[int, doc("A higher one replaces the record. Null: 0.", ge=0, le=2**53)]
Abandoned = Annotated[bool, doc("If true, it is kept but is in no total. Null: false.")]
# Revision -> fingerprint, for the first and the latest revisions that were stored under one id.
Revisions = dict[int, str]
LATEST_KEPT = 10
PickedIds = Annotated[tuple[Id, ...], Meta(max_length=limits.LINE_OPTIONS)]


class LineUpload(Strict, frozen=True):
    """One item that was sold. A meal is one line."""

    item: Annotated[Id, doc("The item's id.")]
    quantity: Annotated[int, doc("How many.", ge=1, le=limits.QUANTITY)]
    price: Annotated[
        Price | None, doc("For one with its options, in minor units. Null: the menu's.")
    ] = None
    options: Annotated[PickedIds | None, doc("Ids of the choices picked. Null: none.")] = ()
    choices: Annotated[PickedIds | None, doc("Ids picked for a meal's parts. Null: none.")] = ()

    def __post_init__(self) -> None:
        # So that null, an empty list and no key have one fingerprint.
        if self.options is None:
            structs.force_setattr(self, "options", ())
        if self.choices is None:
            structs.force_setattr(self, "choices", ())

    def unit_price(self, menu: Menu) -> int | None:
        """As stated, or else as this menu lists it."""
        return self.listed_price(menu) if self.price is None else self.price

    def listed_price(self, menu: Menu) -> int | None:
        """For one, with its options."""
        if (listed := menu.items.get(self.item)) is None:
            return None
        picked = (menu.choices.get(id) for id in self.options or ())
        return listed.price + sum(choice.price for choice in picked if choice)


class OrderLine(LineUpload, frozen=True):
    """One item that a till sold. One that knows no ids repeats the name or the PLU as `item`."""

    plu: Annotated[Id | None, doc("The till's code for it. Null: none.")] = None
    name: Annotated[
        Annotated[str, Meta(max_length=limits.NAME_LENGTH)] | None,
        doc("The till's name for it. Null: none."),
    ] = None


OrderLines = Annotated[tuple[OrderLine, ...], Meta(max_length=limits.RECORD_LINES)]
Lines = Annotated[tuple[LineUpload, ...], Meta(max_length=limits.RECORD_LINES)]


class Feedback(Strict, frozen=True):
    """The party's stars, from 1 to 5. Null means that none were given."""

    food: Annotated[Stars | None, doc("Stars for the food.")] = None
    drinks: Annotated[Stars | None, doc("Stars for the drinks.")] = None
    service: Annotated[Stars | None, doc("Stars for the service.")] = None
    menu: Annotated[Stars | None, doc("Stars for the menu.")] = None


class Upload(Strict, frozen=True, kw_only=True):
    id: Annotated[Id, doc("The session's id as polled, or the order's number at the till.")]
    lines: Annotated[Lines, doc("What was sold, in the order of adding. It may be empty.")]
    # Nullable, since many JSON libraries write null for whatever was not set.
    stated_revision: Revision | None = field(default=0, name="revision")
    stated_abandoned: Abandoned | None = field(default=False, name="abandoned")

    def __post_init__(self) -> None:
        structs.force_setattr(self, "stated_revision", self.revision)
        structs.force_setattr(self, "stated_abandoned", self.abandoned)

    @property
    def revision(self) -> int:
        return self.stated_revision or 0

    @property
    def abandoned(self) -> bool:
        return bool(self.stated_abandoned)

    @property
    def as_sent(self) -> "Upload":
        """Before its lines were matched to the menu, which may change between two tries."""
        return self


class SessionUpload(Upload, frozen=True):
    """One party's finished session at a tablet."""

    sequence_id: Annotated[Id | None, doc("From its poll. Null if it could not poll.")]
    duration_s: Annotated[float, doc("Its length, in seconds.", ge=0, le=limits.DURATION_S)]
    started_at: Annotated[
        StatedTime | None, doc("Null: its first poll, or else its arrival less its length.")
    ] = None
    covers: Annotated[int, doc("Guests. Null if unknown.", ge=1, le=1000)] | None = None
    hidden: Annotated[ItemIds | None, doc("Items that were not shown. Null: none.")] = None
    feedback: Annotated[Feedback | None, doc("The party's stars. Null if none.")] = None


class OrderUpload(Upload, frozen=True):
    """One finished order at the till."""

    lines: Annotated[OrderLines, doc("What was sold, in the order of adding. It may be empty.")]
    at: Annotated[StatedTime | None, doc("When it was ordered. Null: on arrival.")] = None
    lane: Annotated[Id | None, doc("The lane's id. Null if unknown.")] = None
    weather: Weather | None = None
    temperature_c: Celsius | None = None


class Status(StrEnum):
    """`stored`: new or revised. `duplicate`: known already. `conflict`: a different record has
    its id and revision, or a manager has changed it. `rejected`: invalid.
    """

    STORED = "stored"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    REJECTED = "rejected"


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """What became of one record. Every status is final: the client drops the record."""

    id: Annotated[str | None, doc("The record's id. Null if it had none that could be read.")]
    status: Annotated[Status, doc("What became of it.")]
    reason: Annotated[str | None, doc("Why, if there is more to say.")] = None


def fingerprint(upload: Upload) -> str:
    # Sorted and without defaults, so that neither spacing nor a later optional field changes it.
    canonical = msgspec.json.encode(upload.as_sent, enc_hook=str, order="sorted")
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
