"""The training loop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from edge.suggesting.encoder import UNKNOWN
from edge.training.examples import Batch, PastBasket, Sampler
from edge.training.txt import TxT


@dataclass(frozen=True)
class Recipe:
    batch: int = 512
    learning_rate: float = 0.005
    weight_decay: float = 0.05
    passes: float = 24
    min_steps: int = 100
    max_steps: int = 3_000
    half_life: float = 0.25  # as a share of the orders
    context_dropout: float = 0.15  # teaches each feature's "unknown" value

    def steps(self, baskets: Sequence[PastBasket]) -> int:
        prefixes = sum(len(basket.items) for basket in baskets)
        wanted = math.ceil(self.passes * prefixes / self.batch)
        return min(max(wanted, self.min_steps), self.max_steps)


def fit(
    model: TxT, sampler: Sampler, recipe: Recipe, steps: int, on_step: Callable[[], object]
) -> None:
    optimiser = torch.optim.AdamW(
        model.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate(step / steps))
    model.train()
    for _ in range(steps):
        optimiser.zero_grad()
        torch.autograd.backward(_loss(model, sampler.batch(recipe.batch), recipe))
        optimiser.step()
        schedule.step()
        on_step()
    model.eval()


def _rate(progress: float) -> float:
    """A short warm-up, then a straight fall to zero."""
    return min(0.05 + progress * 20, 1 - progress)


def _loss(model: TxT, batch: Batch, recipe: Recipe) -> Tensor:
    forgotten = torch.rand(batch.context.shape) < recipe.context_dropout
    logits = model(batch.basket, batch.context.masked_fill(forgotten, UNKNOWN))
    # The rules never let a basket's own items through, so the model need not learn to avoid them.
    return functional.cross_entropy(logits.masked_fill(batch.chosen, -1e9), batch.target)
