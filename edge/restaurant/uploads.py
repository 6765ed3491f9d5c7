"""Sessions and orders as devices send them."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, field, structs

from edge.restaurant import limits

Id = Annotated[str, Meta(min_length=1, max_length=limits.ID_LENGTH)]
Weather = Annotated[str, Meta(max_length=32, description="One word, such as rain or clear.")]
Exclusions = Annotated[
    tuple[Annotated[str, Meta(max_length=40)], ...],
    Meta(max_length=30, description="Allergens that the guest must avoid, such as peanut."),
]
Celsius = Annotated[float, Meta(ge=-90, le=70)]
Stars = Annotated[float, Meta(ge=1, le=5)]
Price = Annotated[int, Meta(ge=0, le=limits.PRICE, description="Unit price in minor units.")]
Revision = Annotated[int, Meta(ge=0, le=2**53, description="A higher one replaces the record.")]


class StatedTime:
    """An ISO 8601 time by a device's own clock, with or without an offset."""

    def __init__(self, text: str) -> None:
        try:
            self.value = datetime.fromisoformat(text)
        except (TypeError, ValueError):
            raise ValueError("Expected an ISO 8601 time such as 2026-03-01T19:30:00") from None
        if not 1900 <= self.value.year <= 2200:
            raise ValueError("Expected a year from 1900 to 2200")

    def __str__(self) -> str:
        return self.value.isoformat()


class Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Input in which a misspelt key is an error."""


class LineUpload(Strict, frozen=True):
    item: Id
    quantity: Annotated[int, Meta(ge=1, le=limits.QUANTITY)]
    price: Price | None = None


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
