"""What goes up from a store's outbox, and head office's answer.

A record is the present state of whatever has its key, so storing it twice changes nothing, and a
correction replaces it. Batches are numbered, and head office takes only a number higher than its
last, so a batch that is delivered late or again cannot put an older state back.

A store and its head office may run different releases. So records have types of their own, and a
field that is added to an order, a session or an item is not sent until it is added here.
"""

from datetime import date, datetime
from typing import Annotated, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from edge.core.errors import NeedsRepair
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.settings import Settings
from edge.fleet.reports import Count, Text
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet
from edge.menu.model.menu import CategoryRole, Item
from edge.sales.model.records import Order, Sale

GONE = msgspec.Raw(b"null")

T = TypeVar("T")
R = TypeVar("R", "OrderRecord", "SessionRecord")


class StoreProfile(Struct, frozen=True):
    """What head office needs to read a store's records."""

    currency: Text
    decimals: Annotated[int, Meta(ge=0, le=8)]
    timezone: Text
    day_starts_hour: Annotated[int, Meta(ge=0, le=23)]
    name: Text | None
    region: Text | None

    @classmethod
    def of(cls, settings: Settings) -> "StoreProfile":
        currency, calendar = settings.currency, (settings.zone.key, settings.day_starts_hour)
        return cls(currency.code, currency.decimals, *calendar, settings.name, settings.region)

    @property
    def money(self) -> Currency:
        return Currency(self.currency, self.decimals)

    def settings(self, store: str) -> Settings:
        try:
            zone = ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise NeedsRepair(
                "unknown_store_zone",
                "store {store} is in the zone {zone!r}, which is unknown here; upgrade tzdata",
                store=store,
                zone=self.timezone,
            ) from None
        return Settings(self.money, zone, self.day_starts_hour, slug(store), self.region, self.name)


class _Line(Struct, frozen=True, array_like=True):
    item: str
    quantity: int
    amount: int


class _Picked(Struct, frozen=True, array_like=True):
    id: str
    name: str
    price: int = 0


class _Picks(Struct, frozen=True, omit_defaults=True):
    """Apart from their line, since version 0.1.0 leaves out a record with a longer line."""

    line: Count  # from 0, through `lines` and on through `voided`
    options: tuple[_Picked, ...] = ()
    parts: tuple[_Picked, ...] = ()


class OrderRecord(Struct, frozen=True, kw_only=True):
    id: str
    lines: tuple[_Line, ...]
    abandoned: bool = False
    at: datetime | None
    business_day: date | None
    in_adding_order: bool = True
    lane: str | None = None
    weather: str | None = None
    temperature_c: float | None = None
    is_refund: bool = False
    voided: tuple[_Line, ...] = ()
    refunded: tuple[_Line, ...] = ()
    # Only for a refund. A sale that came by two roads has two numbers, but is sent under one.
    is_of_a_copy: bool | UnsetType = UNSET
    picks: tuple[_Picks, ...] | UnsetType = UNSET


class _Feedback(Struct, frozen=True, omit_defaults=True):
    food: float | None = None
    drinks: float | None = None
    service: float | None = None
    menu: float | None = None


class SessionRecord(Struct, frozen=True, kw_only=True):
    id: str
    lines: tuple[_Line, ...]
    abandoned: bool = False
    device: int
    sequence_id: str | None
    started_at: datetime
    duration_s: float
    covers: int | None
    hidden: tuple[str, ...]
    feedback: _Feedback
    picks: tuple[_Picks, ...] | UnsetType = UNSET
    device_name: str | UnsetType = UNSET


class _Translation(Struct, frozen=True):
    language: str
    name: str | None = None
    description: str | None = None


class _Choice(Struct, frozen=True):
    id: str
    name: str
    price: int = 0


class _Group(Struct, frozen=True):
    id: str
    name: str
    min: int
    max: int
    choices: tuple[_Choice, ...]


class SentItem(Struct, frozen=True):
    id: str
    name: str
    price: int
    cost: int | None = None
    size: str | None = None
    size_of: str | None = None
    parts: tuple[tuple[str, ...], ...] = ()
    description: str | None = None
    photo: str | None = None
    translations: tuple[_Translation, ...] = ()
    allergens: tuple[Allergen, ...] | None = None
    options: tuple[_Group, ...] = ()
    kcal: int | None = None
    diets: tuple[Diet, ...] = ()
    last_day: date | None = None


class ItemRecord(Struct, frozen=True):
    """`category` is null for an item that is not on the menu."""

    item: SentItem
    category: str | None
    role: CategoryRole | None = None  # the category's


class SummaryRecord(Struct, frozen=True):
    """What a store's status says that its sales do not."""

    held: tuple[Count, int]  # the orders that are held back, and their value
    never_closed: Count
    periods: dict[Text, Count]  # the one that runs on each surface


class Record(Struct, frozen=True):
    kind: Text
    key: Annotated[str, Meta(max_length=1000)]
    body: msgspec.Raw


class Batch(Struct, frozen=True):
    """With no records, it only asks whether head office is there, and for its last number.

    `origin` stands for the store's database, and `after` is the last batch that it has a receipt
    for. What came from it in later ones is no longer known to it, unless it is sent again.
    """

    id: Text
    number: Count
    profile: StoreProfile
    records: tuple[Record, ...] = ()
    origin: Text | None = None  # version 0.1.0 sends neither
    after: Count = 0


class Ack(Struct, frozen=True):
    """`last_number` is that of the last batch that head office stored before this one."""

    batch: Text
    is_stored: bool
    last_number: Count


def to_wire(sale: Sale, shape: type[R]) -> R:
    record = msgspec.convert(sale, shape, from_attributes=True)
    lines = sale.lines + sale.voided if isinstance(sale, Order) else sale.lines
    picks = [
        {"line": number, "options": line.options, "parts": line.parts}
        for number, line in enumerate(lines)
        if line.options or line.parts
    ]
    if not picks:
        return record
    return structs.replace(record, picks=msgspec.convert(picks, tuple[_Picks, ...]))


def sent_item(item: Item) -> SentItem:
    """Costs, descriptions, photos, translations and allergens stay in the store."""
    return SentItem(
        item.id,
        item.name,
        item.price,
        size=item.size,
        size_of=item.size_of,
        parts=item.parts,
        options=msgspec.convert(item.options, tuple[_Group, ...], from_attributes=True),
        kcal=item.kcal,
        diets=item.diets,
        last_day=item.last_day,
    )


def without_options(body: object) -> object:
    """For a record that is too large to send whole."""
    if isinstance(body, OrderRecord | SessionRecord):
        return structs.replace(body, picks=UNSET)
    if isinstance(body, ItemRecord):
        return structs.replace(body, item=structs.replace(body.item, options=()))
    return body


def from_wire(record: Struct, shape: type[T]) -> T:
    fields = msgspec.to_builtins(record, builtin_types=(datetime, date))
    if all_picks := fields.pop("picks", None):
        lines = dict(enumerate((*fields["lines"], *fields.get("voided", ()))))
        for picks in all_picks:
            if line := lines.pop(picks["line"], None):
                line += picks.get("options", ()), picks.get("parts", ())
    return msgspec.convert(fields, shape)
