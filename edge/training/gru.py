"""The TxT paper's two recurrent baselines."""

import torch
from torch import Tensor, nn

from edge.suggesting.model.context import FIRST_ITEM, PADDING, Encoder
from edge.training.txt import embedding

_WIDTH = 64


class Gru(nn.Module):
    """With `latent_cross`, the context scales the last state (Beutel et al., 2018)."""

    def __init__(self, encoder: Encoder, latent_cross: bool) -> None:
        super().__init__()
        self.items = embedding(FIRST_ITEM + len(encoder.items), _WIDTH)
        self.gru = nn.GRU(_WIDTH, _WIDTH, batch_first=True)
        sizes = [1 + len(values) for values in encoder.context.values()] if latent_cross else []
        self.features = nn.ModuleList(embedding(size, _WIDTH) for size in sizes)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(_WIDTH, len(encoder.items))

    def forward(self, basket: Tensor, context: Tensor) -> Tensor:
        states, _ = self.gru(self.items(basket))  # (batch, tokens, width)
        last = states[torch.arange(len(basket)), (basket != PADDING).sum(1) - 1]
        scale = 1 + sum(embed(context[:, number]) for number, embed in enumerate(self.features))
        logits: Tensor = self.output(self.dropout(last * scale))
        return logits
