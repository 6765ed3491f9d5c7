"""Choosing the memory's weight, on orders that the network has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.suggesting.model import scoring
from edge.suggesting.model.history import PastBasket
from edge.suggesting.model.ranker import Network, network_chances
from edge.suggesting.model.scores import Scores
from edge.suggesting.model.scoring import Replay

_WEIGHTS = np.linspace(0, 0.9, 19)
_FEWEST_QUESTIONS, _USUAL_WEIGHT = 30, 0.3


class Mix(NamedTuple):
    log_likelihood: float
    memory_weight: float


def best_mix(network: Network, replay: Replay, unseen: Sequence[PastBasket]) -> Mix:
    """The weight under which the answers were likeliest. Counting hits is far noisier."""
    chances = []
    for basket in unseen:
        for prefix, answer in scoring.questions(basket):
            learned = network_chances(network, prefix, basket.context)
            nearest = replay.chain(basket.context.store).memory.scores(prefix) or learned
            chances.append([_chance_of(answer, learned), _chance_of(answer, nearest)])
    if len(chances) < _FEWEST_QUESTIONS:
        return Mix(0, _USUAL_WEIGHT)
    fits = np.log(np.array(chances) @ [1 - _WEIGHTS, _WEIGHTS] + 1e-9).mean(axis=0)
    return Mix(float(fits.max()), round(float(_WEIGHTS[fits.argmax()]), 2))


def _chance_of(item: str, scores: Scores) -> float:
    return float(scores.values[scores.items.index(item)]) if item in scores.items else 0
