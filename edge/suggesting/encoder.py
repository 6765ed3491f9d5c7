"""Baskets and context as numbers. Training and serving share this one encoder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from edge.restaurant.weather import weather_word
from edge.suggesting.context import Context

PADDING, START, FIRST_ITEM = 0, 1, 2
UNKNOWN = 0


@dataclass(frozen=True)
class Encoder:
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
            feature: {
                weather_word(value) if feature == "weather" else value: token
                for token, value in enumerate(values, UNKNOWN + 1)
            }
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
