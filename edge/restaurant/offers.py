"""What a board showed one car for one basket."""

from datetime import date
from typing import NamedTuple


class Car(NamedTuple):
    """The key of its order, and the arm whose suggestions it gets."""

    number: str
    business_day: date
    period: int
    arm: str
    instead_of: str | None  # the arm that it was assigned to, if that arm had been stopped


class Offer(NamedTuple):
    car: Car
    basket: tuple[str, ...]
    items: tuple[str, ...]
    source: str
