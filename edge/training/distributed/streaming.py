"""Ray Data's part: Parquet baskets into a stream of encoded ones, drawn as one machine draws."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import ray.data
from numpy.typing import NDArray

from edge.suggesting.model.context import Encoder
from edge.training.distributed import folder
from edge.training.distributed.folder import BasketFolder
from edge.training.recipe import LONGEST_BASKET, Encoded, Recipe

_BLOCK_ORDERS = 20_000
_YIELDED = 20_000


@dataclass(frozen=True)
class Draw:
    """Any block is a fair sample of the history, so weights need only be right within it."""

    encoder: Encoder
    recipe: Recipe
    orders: int  # only those with a lower serial may be seen
    passes: int

    def __call__(self, block: pa.Table) -> Iterator[dict[str, NDArray[Any]]]:
        block = block.filter(pa.array(block["serial"].to_numpy() < self.orders))
        if not block.num_rows:
            return
        encoded = Encoded.of(folder.baskets_in(block), self.encoder, LONGEST_BASKET)
        weights = encoded.sizes * self.recipe.recency(block["serial"].to_numpy(), self.orders)
        draws = int(self.passes * encoded.sizes.sum())
        rows = np.random.default_rng().choice(len(weights), draws, p=weights / weights.sum())
        for chunk in np.array_split(rows, draws // _YIELDED + 1):
            yield {name: column[chunk] for name, column in encoded._asdict().items()}


def one_round(baskets: BasketFolder, draw: Draw) -> ray.data.Dataset:
    """Each reading takes the files in another order, and draws anew."""
    settings = ray.data.DataContext.get_current()
    settings.enable_progress_bars = settings.print_on_execution_start = False
    files = ray.data.read_parquet(baskets.shards(), shuffle="files")
    rows = files.select_columns(folder.FOR_TRAINING)
    return rows.map_batches(draw, batch_size=_BLOCK_ORDERS, batch_format="pyarrow")
