"""What our model is compared with. Each learns from a history, and gives a ranker."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from edge.suggesting.model import scoring
from edge.suggesting.model.context import FIRST_ITEM, PADDING, Context, Encoder, Scores
from edge.suggesting.model.counts import Basket, Counts
from edge.suggesting.model.history import History
from edge.suggesting.model.ranker import FallbackRanker
from edge.suggesting.model.scoring import Hits, Ranker, Replay
from edge.training.examples import Examples, build_encoder
from edge.training.fitting import descend
from edge.training.network import TorchNetwork
from edge.training.pipeline import Trainer
from edge.training.recipe import Encoded
from edge.training.txt import PUBLISHED, PUBLISHED_LENGTH, TxT, embedding

_GRU_WIDTH = 64
_EASE_PENALTIES = (10, 30, 100, 300, 1_000, 3_000, 10_000)


class Gru(nn.Module):
    """The TxT paper's two recurrent baselines.

    With `latent_cross`, the context scales the last state (Beutel et al., 2018).
    """

    def __init__(self, encoder: Encoder, latent_cross: bool) -> None:
        super().__init__()
        self.items = embedding(FIRST_ITEM + len(encoder.items), _GRU_WIDTH)
        self.gru = nn.GRU(_GRU_WIDTH, _GRU_WIDTH, batch_first=True)
        sizes = [1 + len(values) for values in encoder.context.values()] if latent_cross else []
        self.features = nn.ModuleList(embedding(size, _GRU_WIDTH) for size in sizes)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(_GRU_WIDTH, len(encoder.items))

    def forward(self, basket: Tensor, context: Tensor) -> Tensor:
        states, _ = self.gru(self.items(basket))  # (batch, tokens, width)
        last = states[torch.arange(len(basket)), (basket != PADDING).sum(1) - 1]
        scale = 1 + sum(embed(context[:, number]) for number, embed in enumerate(self.features))
        logits: Tensor = self.output(self.dropout(last * scale))
        return logits


def popularity(history: History) -> Ranker:
    replay = Replay(history)
    return lambda basket, context: replay.chain(context.store).counts.most_popular


def contextual_item_cf(history: History) -> Ranker:
    """The appliance's own `counts`."""
    return _else_popular(history, lambda own, basket, context: own.counts.scores(basket, context))


def nearest_baskets(history: History) -> Ranker:
    return _else_popular(history, lambda own, basket, context: own.memory.scores(basket))


def _else_popular(
    history: History, score: Callable[[FallbackRanker, Sequence[str], Context], Scores | None]
) -> Ranker:
    replay = Replay(history)

    def rank(basket: Sequence[str], context: Context) -> Iterable[str]:
        scores = score(own := replay.chain(context.store), basket, context)
        return dict.fromkeys(chain(scores.ranked() if scores else (), own.counts.most_popular))

    return rank


def ease(history: History) -> Ranker:
    """Steck's linear model (2019), with its penalty chosen on the newest tenth of the history."""
    cut = len(history.baskets) * 9 // 10
    penalty, unseen = _EASE_PENALTIES[2], scoring.evenly(history.baskets[cut:], 2_000)
    if unseen:
        fitted = _ease_by_penalty(history.first(cut))
        penalty = max(_EASE_PENALTIES, key=lambda p: Hits.of(fitted(p), unseen).accuracy.top3)
    return _ease_by_penalty(history)(penalty)


def _ease_by_penalty(history: History) -> Callable[[float], Ranker]:
    counted = Counts.empty(history.menu.item_ids)
    counted = counted.changed(Basket(basket.items, None) for basket in history.baskets)

    def ranker(penalty: float) -> Ranker:
        inverse = np.linalg.inv(counted.together + penalty * np.eye(len(counted.items)))
        weights = -inverse / inverse.diagonal()

        def rank(basket: Sequence[str], context: Context) -> Iterable[str]:
            scores = weights[counted.known(basket)].sum(axis=0)
            return map(counted.items.__getitem__, np.argsort(-scores).tolist())

        return rank

    return ranker


def gru(history: History, latent_cross: bool = False) -> Ranker:
    """Trained just as our network is, so that only the architecture differs."""
    build = partial(Gru, latent_cross=latent_cross)
    label = "GRU with latent cross" if latent_cross else "GRU"
    return Trainer(seed=torch.initial_seed(), build=build, label=label).alone(history).ranking


def txt_as_published(history: History) -> Ranker:
    """One epoch of each order's last item, in batches of 512, with Adam at 0.001."""
    encoder = build_encoder(history, PUBLISHED_LENGTH)
    model = TxT(encoder, PUBLISHED)
    examples = Examples(Encoded.of(history.baskets, encoder), encoder)
    optimiser = torch.optim.Adam(model.parameters(), 0.001)
    rows = torch.where(examples.sizes > 1)[0]
    for batch in rows[torch.randperm(len(rows))].tensor_split(list(range(512, len(rows), 512))):
        descend(model, optimiser, examples.last_items(batch))
    return TorchNetwork(model.eval(), encoder).ranking


BASELINES: dict[str, Callable[[History], Ranker]] = {
    "Popularity": popularity,
    "Contextual ItemCF": contextual_item_cf,
    "EASE": ease,
    "Nearest past baskets": nearest_baskets,
    "GRU": gru,
    "GRU with latent cross": lambda history: gru(history, latent_cross=True),
    "TxT as published": txt_as_published,
}
