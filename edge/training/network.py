"""A PyTorch model behind the interface that serving has for an ONNX one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from edge.suggesting.model.context import Context, Encoder
from edge.suggesting.model.ranker import network_chances


@dataclass(frozen=True)
class TorchNetwork:
    model: nn.Module
    encoder: Encoder
    memory_weight: float = 0

    def scores(self, basket: Sequence[str], context: Context) -> NDArray[np.float32]:
        tokens = self.encoder.basket_tokens(basket), self.encoder.context_tokens(context)
        with torch.inference_mode():
            return np.asarray(self.model(*(torch.tensor([row]) for row in tokens))[0].numpy())

    def ranking(self, basket: Sequence[str], context: Context) -> Iterable[str]:
        """By the network alone."""
        return network_chances(self, basket, context).ranked()
