"""What each Ray Train worker runs. After a failure they all start again, from the checkpoint."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import ray.train
import ray.train.torch
import torch
from torch import nn

from edge.suggesting.model.context import Encoder
from edge.training.examples import Examples
from edge.training.fitting import Optimisation
from edge.training.recipe import Encoded, Recipe

CHECKPOINT_PREFIX = "step-"
_STATE = "state.pt"
_CHECKPOINTS = 20
_STEPS_APART = range(30, 1_000)


@dataclass(frozen=True)
class Run:
    build: Callable[[Encoder], nn.Module]
    encoder: Encoder
    recipe: Recipe
    seed: int
    batch: int  # for each worker
    steps: int

    def work(self) -> None:
        rank = ray.train.get_context().get_world_rank()
        torch.manual_seed(self.seed)
        model = self.build(self.encoder)
        optimisation = Optimisation(ray.train.torch.prepare_model(model), self.recipe, self.steps)
        parts: dict[str, Any] = {
            "model": model,
            "optimiser": optimisation.optimiser,
            "schedule": optimisation.schedule,
        }
        resumed: list[int] = []
        if checkpoint := ray.train.get_checkpoint():
            state = load(checkpoint)
            for name, part in parts.items():
                part.load_state_dict(state[name])
            resumed = [*state["resumed"], optimisation.done]
        torch.manual_seed(hash((self.seed, rank, optimisation.done)))
        apart = min(max(self.steps // _CHECKPOINTS, _STEPS_APART.start), _STEPS_APART.stop)
        for examples in islice(self._examples(), self.steps - optimisation.done):
            optimisation.step(examples.prefixes(torch.arange(self.batch)))
            if optimisation.done % apart == 0 or optimisation.done == self.steps:
                state = {name: part.state_dict() for name, part in parts.items()}
                _save(state | {"resumed": resumed}, optimisation.done, is_writer=rank == 0)

    def _examples(self) -> Iterator[Examples]:
        shard = ray.train.get_dataset_shard("baskets")
        while shard:
            for columns in shard.iter_batches(batch_size=self.batch, drop_last=True):
                yield Examples(Encoded(**columns), self.encoder)


def load(checkpoint: ray.train.Checkpoint) -> dict[str, Any]:
    with checkpoint.as_directory() as folder:
        state: dict[str, Any] = torch.load(Path(folder, _STATE), weights_only=True)
    return state


def _save(state: dict[str, Any], step: int, is_writer: bool) -> None:
    """Every worker must report, though they all hold the same state."""
    with tempfile.TemporaryDirectory() as folder:
        if is_writer:
            torch.save(state, Path(folder, _STATE))
        checkpoint = ray.train.Checkpoint.from_directory(folder) if is_writer else None
        ray.train.report({"step": step}, checkpoint, f"{CHECKPOINT_PREFIX}{step}")
