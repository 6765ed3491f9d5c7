"""The one-machine pipeline, with Ray doing the fitting.

The driver's `History` is only the folder's sample. It chooses the memory's weight and feeds the
gate. "The first n baskets" of it stands for all of the chain's orders before the next one.
"""

import hashlib
import math
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import pyarrow as pa
import ray.train
from pyarrow import parquet
from ray.train.torch import TorchTrainer
from tqdm import tqdm

from edge.core.errors import MaitreError
from edge.menu.model.menu import Menu
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.context import Encoder
from edge.suggesting.model.history import History
from edge.suggesting.model.inference import Model
from edge.training import examples
from edge.training.distributed import folder, streaming, worker
from edge.training.distributed.folder import BasketFolder
from edge.training.network import TorchNetwork
from edge.training.pipeline import Trainer

_FAILURES = 5
_STEPS_A_ROUND = 400  # at least, since starting a round takes a second or so


@dataclass(frozen=True, kw_only=True)
class RayTrainer(Trainer):
    baskets: BasketFolder
    serials: list[int]  # of the sample
    workers: int
    passes: float | None
    checkpoints: Path
    runs: list[Path] = field(default_factory=list)  # our own folders in there

    def encoder(self, history: History) -> Encoder:
        known = self.baskets.vocabulary
        seen = {(f, v): n for f, values in known.context.items() for v, n in values.items()}
        return examples.encoder_for(known.items.keys(), history.menu, seen, known.orders)

    def lengths(self, history: History) -> list[int]:
        return [1] if self.passes else super().lengths(history)

    def fitted(self, encoder: Encoder, history: History, length: int) -> TorchNetwork:
        known = self.baskets.vocabulary
        orders = [*self.serials, known.orders][len(history.baskets)]
        prefixes = sum(known.items.values()) * orders // known.orders
        batch, steps = self.recipe.shared(prefixes, self.workers, self.passes)
        run = worker.Run(self.build, encoder, self.recipe, self.seed, batch, length * steps)
        passes = math.ceil(_STEPS_A_ROUND * batch * self.workers / prefixes)
        state = worker.load(self._fit(run, streaming.Draw(encoder, self.recipe, orders, passes)))
        for step in state["resumed"]:
            print(f"Training was interrupted, and went on from step {step:,}.", file=sys.stderr)
        model = self.build(encoder)
        model.load_state_dict(state["model"])
        return TorchNetwork(model.eval(), encoder)

    def _fit(self, run: worker.Run, draw: streaming.Draw) -> ray.train.Checkpoint:
        # Ray goes on from the checkpoints that it finds under the same name.
        same = self.baskets.vocabulary, run.seed, run.batch, run.steps, self.workers, draw.orders
        name = hashlib.sha256(msgspec.json.encode(same)).hexdigest()[:16]
        self.runs.append(self.checkpoints / name)
        trainer = TorchTrainer(
            run.work,
            datasets={"baskets": streaming.one_round(self.baskets, draw)},
            scaling_config=ray.train.ScalingConfig(num_workers=self.workers),
            run_config=ray.train.RunConfig(
                name=name,
                storage_path=str(self.checkpoints),
                failure_config=ray.train.FailureConfig(max_failures=_FAILURES),
                checkpoint_config=ray.train.CheckpointConfig(num_to_keep=2),
            ),
        )
        try:
            with _progress(self.checkpoints / name, self.label, run.steps):
                checkpoint = trainer.fit().checkpoint
        except ray.train.TrainingFailedError as error:
            detail = str(error).strip().splitlines()[-1]
            raise MaitreError("ray_gave_up", "Ray gave up: {detail}", detail=detail) from None
        if checkpoint is None:
            raise MaitreError(
                "no_checkpoint", "the workers left no checkpoint in {path}", path=self.checkpoints
            )
        return checkpoint


def train(
    baskets: BasketFolder,
    checkpoints: Path,
    workers: int,
    passes: float | None,
    seed: int,
    active: Model | None,
) -> Bundle:
    known, sample = baskets.vocabulary, _sample(baskets)
    trainer = RayTrainer(
        seed=seed,
        baskets=baskets,
        serials=sample["serial"].to_pylist(),
        workers=workers,
        passes=passes,
        checkpoints=checkpoints,
    )
    bundle = trainer.bundle(History(folder.baskets_in(sample), Menu(0, known.menu)), active)
    for run in trainer.runs:
        shutil.rmtree(run, ignore_errors=True)
    whole = msgspec.structs.replace(bundle.manifest, orders=known.orders, trained_until=known.until)
    return Bundle.pack(whole, bundle.graph)


def _sample(baskets: BasketFolder) -> pa.Table:
    """Also checks, from the files' footers, that no shard was lost in a copy."""
    try:
        found = sum(parquet.read_metadata(shard).num_rows for shard in baskets.shards())
        if found != baskets.vocabulary.orders:
            raise ValueError(f"it has {found:,} of {baskets.vocabulary.orders:,} baskets")
        return parquet.read_table(baskets.path / folder.SAMPLE).sort_by("serial")
    except (OSError, ValueError) as error:
        raise folder.unusable(baskets.path, error) from None


@contextmanager
def _progress(run: Path, label: str, steps: int) -> Iterator[None]:
    """The workers are other processes, but their checkpoints' names show how far they are."""
    ended = threading.Event()

    def follow() -> None:
        with tqdm(desc=label, total=steps, unit="step", mininterval=1) as bar:
            while True:
                is_over = ended.wait(1)
                names = [path.name for path in run.glob(f"{worker.CHECKPOINT_PREFIX}*")]
                done = (int(name.removeprefix(worker.CHECKPOINT_PREFIX)) for name in names)
                if more := max(done, default=bar.n) - bar.n:
                    bar.update(more)
                if is_over:
                    return

    (thread := threading.Thread(target=follow, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
