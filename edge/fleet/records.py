"""What goes up from a store's outbox, and head office's answer.

A record is the present state of whatever has its key, so storing it twice changes nothing, and a
correction replaces it. Batches are numbered, and head office takes only a number higher than its
last, so a batch that is delivered late or again cannot put an older state back.
"""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from edge.fleet.reports import Count, Text
from edge.menu.model.menu import Item

GONE = msgspec.Raw(b"null")


class Profile(Struct, frozen=True):
    """What head office needs to read a store's records."""

    currency: Text
    decimals: Annotated[int, Meta(ge=0, le=8)]
    timezone: Text
    day_starts_hour: Annotated[int, Meta(ge=0, le=23)]
    name: Text | None
    region: Text | None


class Listing(Struct, frozen=True):
    """`category` is null for an item that is not on the menu."""

    item: Item
    category: str | None


class Record(Struct, frozen=True):
    kind: Text
    key: Annotated[str, Meta(max_length=1000)]
    body: msgspec.Raw


class Batch(Struct, frozen=True):
    """With no records, it only asks whether head office is there, and for its last number."""

    id: Text
    number: Count
    profile: Profile
    records: tuple[Record, ...] = ()


class Ack(Struct, frozen=True):
    """`last_number` is that of the last batch that head office stored before this one."""

    batch: Text
    is_stored: bool
    last_number: Count
