"""Accuracy: every prefix of one item or more is a question, and the next item is its answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import torch

from edge.suggesting.bundle import Accuracy
from edge.suggesting.context import Context
from edge.suggesting.encoder import Encoder
from edge.training.examples import PastBasket
from edge.training.txt import TxT

Ranker = Callable[[Sequence[str], Context], Iterable[str]]


def accuracy(ranker: Ranker, baskets: Iterable[PastBasket]) -> Accuracy | None:
    """None where no basket has two items."""
    questions = top1 = top3 = 0
    for basket in baskets:
        for cut in range(1, len(basket.items)):
            prefix, answer = basket.items[:cut], basket.items[cut]
            ranking = ranker(prefix, basket.context)
            offered = list(islice((item for item in ranking if item not in prefix), 3))
            questions += 1
            top1 += answer in offered[:1]
            top3 += answer in offered
    return Accuracy(questions, top1 / questions, top3 / questions) if questions else None


def popularity(baskets: Iterable[PastBasket]) -> Ranker:
    sold = Counter(item for basket in baskets for item in basket.items)
    ranking = [item for item, _ in sold.most_common()]
    return lambda basket, context: ranking


def torch_scores(
    model: TxT, encoder: Encoder, basket: Sequence[str], context: Context
) -> torch.Tensor:
    tokens = encoder.basket_tokens(basket), encoder.context_tokens(context)
    with torch.inference_mode():
        scores: torch.Tensor = model(*(torch.tensor([row]) for row in tokens))[0]
    return scores


def torch_ranker(model: TxT, encoder: Encoder) -> Ranker:
    def rank(basket: Sequence[str], context: Context) -> Iterable[str]:
        best_first = torch_scores(model, encoder, basket, context).argsort(descending=True)
        return map(encoder.items.__getitem__, best_first.tolist())

    return rank
