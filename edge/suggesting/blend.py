"""The `model` source: the network's chances, mixed with those of the nearest past baskets."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from edge.suggesting.context import Context
from edge.suggesting.encoder import Encoder
from edge.suggesting.memory import Memory
from edge.suggesting.scores import Items, Scores


class Network(Protocol):
    """In onnxruntime while serving, and in PyTorch while training."""

    @property
    def encoder(self) -> Encoder: ...

    @property
    def memory_weight(self) -> float: ...

    def scores(self, basket: Sequence[str], context: Context) -> NDArray[np.float32]:
        """A logit for each of `encoder.items`."""


def network_chances(network: Network, basket: Sequence[str], context: Context) -> Scores:
    logits, numbers = network.scores(basket, context).astype(float), network.encoder.item_numbers
    for item in basket:
        if item in numbers:  # training never asked about these, so their logits mean nothing
            logits[numbers[item]] = -1e9
    if unsold := network.encoder.unsold_numbers:
        logits[unsold] = -1e9
    if not math.isfinite(highest := logits[logits.argmax()]):  # argmax stops at a NaN
        raise ArithmeticError("the model gave scores that are not finite")
    odds = np.exp(logits - highest)
    return Scores(network.encoder.items, odds / odds.sum())


def blended(
    network: Network, memory: Memory, items: Items, basket: Sequence[str], context: Context
) -> Scores:
    """An item that the network never saw sold has the memory alone to speak for it."""
    learned = network_chances(network, basket, context).of(items)
    if (nearest := memory.scores(basket)) is None:
        return Scores(items, learned)
    recalled = nearest.of(items)
    mixed = learned + network.memory_weight * (recalled - learned)
    return Scores(items, np.where(learned > 0, mixed, recalled))
