"""Baskets as arrays. It needs no PyTorch, so that a cluster's readers can do without."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.model.context import Encoder
from edge.suggesting.model.history import PastBasket

LONGEST_BASKET = 32


class Encoded(NamedTuple):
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
