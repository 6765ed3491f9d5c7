"""The nearest past baskets. One store has regulars, whom no small network can all remember.

Each past basket is weighed by how much of this one it holds, how little else, and how recent it
is. The nearest then share their weight out among the items that this basket still lacks.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.model.context import Items, Scores

CAPACITY = 10_000
_NEIGHBOURS = 300
_HALF_LIFE_BASKETS = 3_000
_SHARPNESS = 8  # a basket that lacks one of four items has a tenth of the weight
_NEGLIGIBLE = 1e-4
_FEW = 100
_WIDTH = 25  # a basket of this many items or more is a party's, and is not remembered


class Memory:
    """Never changes once built. `baskets` are oldest first, and hold distinct items."""

    def __init__(
        self, items: Items, baskets: Iterable[Sequence[str]] = (), before: "Memory | None" = None
    ) -> None:
        """`before` spares it from looking up the items of the baskets that both hold."""
        self.items = items
        self._numbers = {item: number for number, item in enumerate(items)}
        self._kept = kept = worth_remembering(baskets)
        nothing, lengths = len(items), np.fromiter(map(len, kept), np.intp, len(kept))
        self._baskets = np.full((len(kept), lengths.max(initial=0)), nothing, np.int16)
        done = 0
        if before and before.items == items and (done := _overlap(before._kept, kept)):
            same = before._baskets[-done:, : self._baskets.shape[1]]
            self._baskets[:done, : same.shape[1]] = same
        found = map(self._numbers.get, chain.from_iterable(kept[done:]), repeat(nothing))
        is_filled = np.arange(self._baskets.shape[1]) < lengths[done:, None]
        self._baskets[done:][is_filled] = np.fromiter(found, np.int16)
        # For each item, a bit for each basket. Every eighth basket shares a bit, and no byte.
        self._holds = np.zeros((nothing + 1, (len(kept) + 7) // 8), np.uint8)
        for bit in range(8):
            eighth = self._baskets[bit::8]
            self._holds[eighth, np.arange(len(eighth))[:, None]] |= 0x80 >> bit
        self._cells = ((self._baskets != nothing).sum(axis=1) * _WIDTH).astype(np.int16)
        self._recency = np.exp2(np.arange(-len(kept), 0) / _HALF_LIFE_BASKETS, dtype=np.float32)

    def scores(self, basket: Sequence[str]) -> Scores | None:
        """Chances that add up to 1, or None where no past basket is any guide."""
        known = list({self._numbers[item] for item in basket if item in self._numbers})
        if not known or not len(self._cells):
            return None
        shared = np.unpackbits(self._holds[known[0]], count=len(self._cells))
        for item in known[1:]:
            shared += np.unpackbits(self._holds[item], count=len(self._cells))
        weights = _VOTES.take(self._cells + shared, mode="clip") * self._recency
        nearest = (weights > weights[weights.argmax()] * _NEGLIGIBLE).nonzero()[0]
        if len(nearest) > _NEIGHBOURS:
            nearest = nearest[weights[nearest].argpartition(-_NEIGHBOURS)[-_NEIGHBOURS:]]
        theirs = self._baskets.take(nearest, axis=0)
        shares = weights[nearest].repeat(theirs.shape[1])
        votes = np.bincount(theirs.ravel(), shares, len(self._holds))
        votes[[*known, -1]] = 0
        return Scores(self.items, votes[:-1] / total) if (total := votes.sum()) else None


def _overlap(older: list[Sequence[str]], newer: list[Sequence[str]]) -> int:
    """How many baskets end `older` and start `newer`, where the window has moved on by a few."""
    for count in range(min(len(older), len(newer)), 0, -1)[:_FEW]:
        if newer[count - 1] is older[-1] and newer[:count] == older[-count:]:
            return count
    return 0


def worth_remembering(baskets: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    return [basket for basket in baskets if 1 < len(basket) < _WIDTH][-CAPACITY:]


def topped_up(
    own: Sequence[Sequence[str]], carried: Sequence[Sequence[str]]
) -> list[Sequence[str]]:
    """A store's own baskets, after those that a bundle carries and the store does not have."""
    if len(own := worth_remembering(own)) == CAPACITY or not carried:
        return list(own)
    had, missing = Counter(map(frozenset, own)), []
    for basket in reversed(carried):
        had[key := frozenset(basket)] -= 1
        if had[key] < 0:
            missing.append(basket)
    return [*reversed(missing), *own]


def _votes() -> NDArray[np.float32]:
    """By a past basket's size and how many items it shares: the weight for each of its others."""
    size, shared = np.divmod(np.arange(_WIDTH**2), _WIDTH)
    weight = shared**_SHARPNESS * np.sqrt(shared / size.clip(1))
    return np.asarray(weight * (size > shared) / (size - shared).clip(1), np.float32)


_VOTES = _votes()
