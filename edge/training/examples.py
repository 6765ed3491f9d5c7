"""Orders as training examples: every prefix of a basket, the empty one included."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from edge.suggesting.context import FEATURES
from edge.suggesting.encoder import FIRST_ITEM, PADDING, START, Encoder
from edge.suggesting.history import History, PastBasket

BASKET_LENGTH = 8
_LONGEST_BASKET = 32


class Batch(NamedTuple):
    basket: Tensor  # (batch, tokens)
    context: Tensor  # (batch, features)
    chosen: Tensor  # (batch, items): true for what the basket holds already
    target: Tensor  # (batch, items): the probability of coming next


def build_encoder(
    history: History, length: int = BASKET_LENGTH, features: Collection[str] = FEATURES
) -> Encoder:
    baskets = history.baskets
    sold = {item for basket in baskets for item in basket.items}
    unsold = history.menu.items.keys() - sold
    seen = Counter(pair for basket in baskets for pair in basket.context.features().items())
    # Given an embedding of its own, a rare hour would only recite its few orders. It is "unknown".
    enough = min(max(len(baskets) // 100, 10), 200)
    common = sorted(p for p, count in seen.items() if count >= enough and p[0] in features)
    context = {name: tuple(value for of, value in common if of == name) for name in FEATURES}
    return Encoder(tuple(sorted(sold | unsold)), context, length, tuple(sorted(unsold)))


class Examples:
    """Baskets as tensors. The tokens are those that `Encoder.basket_tokens` gives."""

    def __init__(self, baskets: Sequence[PastBasket], encoder: Encoder) -> None:
        self._length, self._nothing = encoder.length, len(encoder.items)
        numbers, lists = encoder.item_numbers, [b.items[:_LONGEST_BASKET] for b in baskets]
        self.sizes = torch.tensor(list(map(len, lists)))
        self._places = torch.arange(int(self.sizes.max()))
        self._items = torch.full((len(lists), len(self._places)), self._nothing, dtype=torch.int32)
        flat = [numbers[item] for items in lists for item in items]
        self._items[self._places < self.sizes[:, None]] = torch.tensor(flat, dtype=torch.int32)
        self._unordered = torch.tensor([not basket.in_adding_order for basket in baskets])
        self._contexts = torch.tensor([encoder.context_tokens(b.context) for b in baskets])

    def prefixes(self, rows: Tensor) -> Batch:
        """A random prefix of each. With no order of adding, any other item may follow it."""
        items, unordered = self._items[rows].long(), self._unordered[rows, None]
        shuffled = (torch.rand(items.shape) + (items == self._nothing)).argsort(1)
        items = items.gather(1, torch.where(unordered, shuffled, self._places))
        cuts = (torch.rand(len(rows)) * self.sizes[rows]).long()[:, None]
        following = torch.where(unordered, self._places >= cuts, self._places == cuts)
        return self._batch(rows, items, cuts, following)

    def last_items(self, rows: Tensor) -> Batch:
        """The TxT paper's one example an order."""
        cuts = self.sizes[rows, None] - 1
        return self._batch(rows, self._items[rows].long(), cuts, self._places == cuts)

    def _batch(self, rows: Tensor, items: Tensor, cuts: Tensor, following: Tensor) -> Batch:
        latest = (cuts - self._length).clamp(min=0) + torch.arange(self._length)
        tokens = FIRST_ITEM + items.gather(1, latest.clamp(max=len(self._places) - 1))
        tokens = torch.cat([torch.full_like(cuts, START), tokens.where(latest < cuts, PADDING)], 1)
        chosen, target = self._marked(items, self._places < cuts), self._marked(items, following)
        return Batch(tokens, self._contexts[rows], chosen > 0, target / target.sum(1, keepdim=True))

    def _marked(self, items: Tensor, which: Tensor) -> Tensor:
        marks = torch.zeros(len(items), self._nothing + 1)
        return marks.scatter_(1, items.where(which, self._nothing), 1)[:, :-1]
