"""What every source of suggestions takes and gives: a car's context, and the items' scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.weather.model import weather_word

FEATURES = ("hour", "weekday", "weather", "temperature", "store", "region")
TEMPERATURE_BAND_C = 5
PADDING, START, FIRST_ITEM = 0, 1, 2
UNKNOWN = 0

Items = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Context:
    local_time: datetime | None = None
    weather: str | None = None
    temperature_c: float | None = None
    store: str | None = None
    region: str | None = None

    @property
    def hour(self) -> int | None:
        return self.local_time.hour if self.local_time else None

    def features(self) -> dict[str, str]:
        """The features that are known. Bundles hold these values, so their spelling is fixed."""
        known = {}
        if self.local_time:
            known["hour"] = str(self.local_time.hour)
            known["weekday"] = str(self.local_time.isoweekday())
        if self.weather:
            known["weather"] = weather_word(self.weather)
        if self.temperature_c is not None:
            band = int(self.temperature_c // TEMPERATURE_BAND_C) * TEMPERATURE_BAND_C
            known["temperature"] = str(band)
        if self.store:
            known["store"] = self.store
        if self.region:
            known["region"] = self.region
        return known


@dataclass(frozen=True)
class Encoder:
    """Baskets and context as numbers. Training and serving share this one encoder."""

    items: tuple[str, ...]  # in the order of the model's scores
    context: dict[str, tuple[str, ...]]  # each feature's known values
    length: int  # how many of a basket's latest items the model reads
    unsold: tuple[str, ...] = ()  # items on the menu that were in none of its orders

    @cached_property
    def item_numbers(self) -> dict[str, int]:
        return {item: number for number, item in enumerate(self.items)}

    @cached_property
    def unsold_numbers(self) -> list[int]:
        return [self.item_numbers[item] for item in self.unsold]

    @cached_property
    def _value_tokens(self) -> dict[str, dict[str | None, int]]:
        return {
            feature: {value: token for token, value in enumerate(values, UNKNOWN + 1)}
            for feature, values in self.context.items()
        }

    def basket_tokens(self, basket: Iterable[str]) -> list[int]:
        """START, the latest distinct items that the model knows, then PADDING: 1 + length."""
        numbers = self.item_numbers
        tokens = [FIRST_ITEM + numbers[item] for item in dict.fromkeys(basket) if item in numbers]
        latest = tokens[-self.length :]
        return [START, *latest] + [PADDING] * (self.length - len(latest))

    def context_tokens(self, context: Context) -> list[int]:
        known = context.features()
        return [tokens.get(known.get(name), UNKNOWN) for name, tokens in self._value_tokens.items()]


class Scores(NamedTuple):
    """In proportion to each item's chance of coming next. 0 means that nothing is known."""

    items: Items
    values: NDArray[Any]

    def ranked(self) -> Iterator[str]:
        best_first = (-self.values).argsort(kind="stable")[: np.count_nonzero(self.values)]
        return map(self.items.__getitem__, best_first.tolist())

    def of(self, items: Items) -> NDArray[Any]:
        if items == self.items:
            return self.values
        places, known = _places(self.items, items)
        return np.asarray(self.values[places] * known)


@lru_cache(maxsize=16)
def _places(listed: Items, wanted: Items) -> tuple[NDArray[np.intp], NDArray[np.bool]]:
    numbers = {item: number for number, item in enumerate(listed)}
    places = np.array([numbers.get(item, -1) for item in wanted], np.intp)
    return places, places >= 0
