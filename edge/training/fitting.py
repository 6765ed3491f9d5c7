"""The training loop."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR
from tqdm import tqdm

from edge.runtime import jobs
from edge.suggesting.model.context import UNKNOWN, Encoder
from edge.suggesting.model.history import PastBasket
from edge.training.examples import Batch, Examples
from edge.training.recipe import Encoded, Recipe


class Optimisation:
    """The training step, on one machine and on each of a cluster's workers."""

    def __init__(self, model: nn.Module, recipe: Recipe, steps: int) -> None:
        self._model, self._context_dropout = model.train(), recipe.context_dropout
        self.optimiser = torch.optim.AdamW(
            model.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
        )
        self.schedule = LambdaLR(self.optimiser, lambda n: _rate(n / steps))

    @property
    def done(self) -> int:
        return self.schedule.last_epoch

    def step(self, batch: Batch) -> None:
        forgotten = torch.rand(batch.context.shape) < self._context_dropout
        context = batch.context.masked_fill(forgotten, UNKNOWN)
        descend(self._model, self.optimiser, batch._replace(context=context))
        self.schedule.step()


def fit(
    model: nn.Module,
    encoder: Encoder,
    baskets: Sequence[PastBasket],
    recipe: Recipe,
    steps: int,
    label: str,
) -> None:
    """Draws prefixes at random, those of recent orders more often."""
    examples = Examples(Encoded.of(baskets, encoder), encoder)
    optimisation = Optimisation(model, recipe, steps)
    recency = recipe.recency(np.arange(len(baskets)), len(baskets))
    bounds = (examples.sizes * torch.from_numpy(recency)).cumsum(0)
    counter = jobs.tracked(range(steps), label, steps)  # a job shows its own progress
    for _ in counter if jobs.is_running() else tqdm(counter, label, unit="step", mininterval=1):
        draws = torch.rand(recipe.batch, dtype=torch.float64) * bounds[-1]
        optimisation.step(examples.prefixes(torch.searchsorted(bounds, draws)))
    model.eval()


def descend(model: nn.Module, optimiser: torch.optim.Optimizer, batch: Batch) -> None:
    logits: Tensor = model(batch.basket, batch.context)
    # The rules never let a basket's own items through, so the model need not learn to avoid them.
    loss = functional.cross_entropy(logits.masked_fill(batch.chosen, -1e9), batch.target)
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()


def _rate(progress: float) -> float:
    """A short warm-up, then a straight fall to zero."""
    return min(0.05 + progress * 20, 1 - progress)
