"""How long to train, and on what. It needs no PyTorch, which a cluster's readers do without."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.model.context import Encoder
from edge.suggesting.model.history import PastBasket

LONGEST_BASKET = 32


class Encoded(NamedTuple):
    """Baskets as arrays."""

    items: NDArray[np.int32]  # (baskets, width), padded with the number after the last item's
    sizes: NDArray[np.int64]
    unordered: NDArray[np.bool]
    contexts: NDArray[np.int64]  # (baskets, features)

    @classmethod
    def of(cls, baskets: Sequence[PastBasket], encoder: Encoder, width: int = 0) -> "Encoded":
        """With no `width`, that of the longest."""
        numbers, lists = encoder.item_numbers, [b.items[:LONGEST_BASKET] for b in baskets]
        sizes = np.array(list(map(len, lists)), np.int64)
        items = np.full((len(lists), width or sizes.max()), len(encoder.items), np.int32)
        flat = [numbers[item] for basket in lists for item in basket]
        items[np.arange(items.shape[1]) < sizes[:, None]] = flat
        unordered = np.array([not basket.in_adding_order for basket in baskets])
        contexts = np.array([encoder.context_tokens(b.context) for b in baskets], np.int64)
        return cls(items, sizes, unordered, contexts)


@dataclass(frozen=True)
class Recipe:
    batch: int = 512
    learning_rate: float = 0.005
    weight_decay: float = 0.05
    passes: float = 12
    min_steps: int = 60
    short_run: int = 300
    max_steps: int = 6_000
    half_life: float = 0.25  # as a share of the orders
    min_half_life: int = 3_000  # orders: a short history has none to spare
    context_dropout: float = 0.15  # teaches each feature's "unknown" value

    def steps(self, baskets: Sequence[PastBasket]) -> int:
        prefixes = sum(len(basket.items) for basket in baskets)
        wanted = math.ceil(self.passes * prefixes / self.batch)
        return min(max(wanted, self.min_steps), self.max_steps)

    def lengths(self, baskets: Sequence[PastBasket]) -> list[int]:
        """Multiples of `steps` to try. Few orders are soon overlearned, unless they are clear."""
        return [1, 4] if self.steps(baskets) <= self.short_run else [1]

    def shared(self, prefixes: int, workers: int, passes: float | None = None) -> tuple[int, int]:
        """Each worker's batch, and the steps. What one machine would do, but at least one pass.

        The workers split one batch, and take up to a whole one each only to save steps.
        """
        usual = max(min(self.passes * prefixes, self.max_steps * self.batch), prefixes)
        draws = passes * prefixes if passes else usual
        whole = min(max(draws / self.max_steps, self.batch), workers * self.batch)
        return math.ceil(whole / workers), max(math.ceil(draws / whole), self.min_steps)

    def recency(self, serials: NDArray[np.integer[Any]], orders: int) -> NDArray[np.float64]:
        """The weights of the orders that have these places in a history of so many."""
        half_life = max(self.half_life * orders, self.min_half_life)
        return np.asarray(np.exp2((serials - orders) / half_life))
