"""`insights.json`: what reviews and visits showed, as a file that an appliance can load.

It names no reviewer. Its text was written by the public, so escape it wherever it is shown.
"""

import hashlib
from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from edge.core import decoding, limits
from edge.core.errors import BadInput

FILE_NAME = "insights.json"
FORMAT = 1

FILE_BYTES = 64 * 1024 * 1024
RESTAURANTS = 20_000
TOPICS = 100
WORDS = 20
QUOTES = 10
QUOTE_LENGTH = 400
NEIGHBOURS = 50
NEIGHBOURS_SHOWN = 6

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]
Text = Annotated[str, Meta(min_length=1, max_length=QUOTE_LENGTH)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Kind(StrEnum):
    FOOD = "food"
    DRINKS = "drinks"
    AMBIENCE = "ambience"
    SERVICE = "service"
    VALUE = "value"
    OCCASIONS = "occasions"
    GENERAL = "general"  # about none of the others in particular


class Quote(Struct, frozen=True):
    id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    text: Text

    def __post_init__(self) -> None:
        if self.id != quote_id(self.text):
            raise ValueError("the id is not that of the text")

    @classmethod
    def of(cls, text: str) -> "Quote":
        return cls(quote_id(text), text)


Quotes = Annotated[tuple[Quote, ...], Meta(max_length=QUOTES)]  # best first


class Topic(Struct, frozen=True):
    name: Name
    kind: Kind
    words: Annotated[tuple[Name, ...], Meta(max_length=WORDS)]
    share: Share  # of what is said about this restaurant or dish
    reviews: Quotes = ()  # the passages that show it best


Topics = Annotated[tuple[Topic, ...], Meta(max_length=TOPICS)]  # most distinctive first


class DishOpinion(Struct, frozen=True):
    item: Name  # a menu item's id, or the slug of a dish that was found in the text
    name: Name
    mentions: Count  # reviews that name it
    praise_share: Share | None  # of those; None if there were no ratings to learn praise from
    topics: Topics = ()
    praise: Quotes = ()
    complaints: Quotes = ()


class Profile(Struct, frozen=True):
    """What is said of one restaurant, or of the whole group."""

    name: Name
    reviews: Count
    topics: Topics = ()
    dishes: Annotated[tuple[DishOpinion, ...], Meta(max_length=limits.MENU_DISHES)] = ()


class Reviews(Struct, frozen=True):
    group: Profile
    restaurants: Annotated[dict[Name, Profile], Meta(max_length=RESTAURANTS)]  # by id


class Neighbour(Struct, frozen=True):
    id: Name
    name: Name
    score: float  # higher is better; comparable only within one list
    reason: Text
    city: Name | None = None


class Neighbourhood(Struct, frozen=True):
    """A restaurant, and the group's others that its guests may like, best first."""

    name: Name
    others: Annotated[tuple[Neighbour, ...], Meta(max_length=NEIGHBOURS)]


Neighbours = Annotated[dict[Name, Neighbourhood], Meta(max_length=RESTAURANTS)]  # by id


class Insights(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    reviews: Reviews | None = None
    neighbours: Neighbours | None = None


class _Versioned(Struct):
    format: int


def neighbours_each(restaurants: int) -> int:
    """All of a small group's, so that an appliance can choose among them by city."""
    return min(max(20_000 // max(restaurants, 1), NEIGHBOURS_SHOWN), NEIGHBOURS)


def quote_id(text: str) -> str:
    """It depends on the text alone, so approving an id approves those words and no others.

    Saved insights hold these ids: the result must never change for a text.
    """
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def encode(insights: Insights) -> bytes:
    """Bounds are checked only in decoding, so this decodes too: what is written will load."""
    data = msgspec.json.encode(insights)
    decode(data)
    return data


def decode(data: bytes) -> Insights:
    if len(data) > FILE_BYTES:
        raise BadInput(
            "large_insights", "over the limit of {n} MiB", field=FILE_NAME, n=FILE_BYTES // 2**20
        )
    if (found := decoding.decode(data, _Versioned, FILE_NAME).format) != FORMAT:
        raise BadInput(
            "insights_format",
            "it has format {found}, and this Maitre reads {known}",
            field=FILE_NAME,
            found=found,
            known=FORMAT,
        )
    return decoding.decode(data, Insights, FILE_NAME)
