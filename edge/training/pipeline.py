"""From past orders to a bundle."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn

from edge.core.errors import BadInput
from edge.experiments.model.arms import BoardArm
from edge.suggesting.model import gate, memory, scoring
from edge.suggesting.model.bundle import FORMAT, Bundle, Comparison, Evaluation, Manifest
from edge.suggesting.model.context import FEATURES, Encoder, Scores
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.model.inference import Model
from edge.suggesting.model.ranker import Network, network_chances
from edge.suggesting.model.scoring import Hits, Replay
from edge.training.examples import build_encoder
from edge.training.fitting import fit
from edge.training.network import TorchNetwork, self_tests, to_onnx
from edge.training.recipe import Recipe
from edge.training.txt import TxT

RECIPE = Recipe()
MIN_ORDERS = 20
_HELD_BACK = 0.1
_FEWEST_HELD_BACK = 500  # orders, where holding back a tenth would give a rival the advantage
_MOST_SCORED_ORDERS = 2_000
_MEMORY_WEIGHTS = np.linspace(0, 0.9, 19)
_FEWEST_QUESTIONS, _USUAL_WEIGHT = 30, 0.3


@dataclass(frozen=True)
class Trainer:
    """One kind of network, and how to fit it."""

    recipe: Recipe = RECIPE
    seed: int = 0
    build: Callable[[Encoder], nn.Module] = TxT
    features: Collection[str] = FEATURES
    label: str = "Training"

    def bundle(self, history: History, active: Model | None = None) -> Bundle:
        draft = self.draft(history, gate.seen_by(active.manifest, history) if active else 0)
        comparisons = gate.compare(draft.network, draft.seen, active, history)
        return pack(self.final(draft), history, draft.evaluation(), comparisons)

    def draft(self, history: History, rival_saw: int = 0) -> "Draft":
        """The best of the run lengths worth trying, on all but the newest orders."""
        require_orders(history, MIN_ORDERS, "training")
        orders, encoder = len(history.baskets), self.encoder(history)
        seen = max(
            math.floor(orders * (1 - _HELD_BACK)), min(rival_saw, orders - _FEWEST_HELD_BACK)
        )
        past = history.first(seen)
        replay, unseen = Replay(past), _held_back(history, seen)

        def run(length: int) -> tuple[float, Draft]:
            network = self.fitted(encoder, past, length)
            likelihood, weight = best_mix(network, replay, unseen)
            return likelihood, Draft(replace(network, memory_weight=weight), history, seen, length)

        return max(map(run, self.lengths(past)), key=lambda tried: tried[0])[1]

    def final(self, draft: "Draft") -> TorchNetwork:
        """Afresh on all the orders: a short run on top of the draft learns the newest less well."""
        network = self.fitted(draft.network.encoder, draft.history, draft.length)
        return replace(network, memory_weight=draft.network.memory_weight)

    def alone(self, history: History) -> TorchNetwork:
        """The final network, without a memory. With one length to try, it needs no draft."""
        if len(self.lengths(history)) > 1:
            return self.final(self.draft(history))
        return self.fitted(self.encoder(history), history, 1)

    def encoder(self, history: History) -> Encoder:
        return build_encoder(history, features=self.features)

    def lengths(self, history: History) -> list[int]:
        return self.recipe.lengths(history.baskets)

    def fitted(self, encoder: Encoder, history: History, length: int) -> TorchNetwork:
        torch.manual_seed(self.seed)
        model, steps = self.build(encoder), length * self.recipe.steps(history.baskets)
        fit(model, encoder, history.baskets, self.recipe, steps, self.label)
        return TorchNetwork(model, encoder)


@dataclass(frozen=True)
class Draft:
    """A network that has learned from the first `seen` baskets."""

    network: TorchNetwork
    history: History
    seen: int
    length: int

    def evaluation(self) -> Evaluation | None:
        if not (unseen := _held_back(self.history, self.seen)):
            return None
        replay, arms = Replay(self.history.first(self.seen)), (BoardArm.MODEL, BoardArm.POPULAR)
        ours, popular = (Hits.of(replay.served(arm, self.network), unseen) for arm in arms)
        return Evaluation(ours.accuracy, popular.accuracy)


def train(history: History, seed: int = 0, active: Model | None = None) -> Bundle:
    return Trainer(seed=seed).bundle(history, active)


def pack(
    network: TorchNetwork,
    history: History,
    evaluation: Evaluation | None = None,
    comparisons: tuple[Comparison, ...] = (),
) -> Bundle:
    numbers = network.encoder.item_numbers
    # One store's regulars say nothing of another's.
    baskets = (basket.items for basket in history.baskets) if len(history.stores) == 1 else ()
    manifest = Manifest(
        format=FORMAT,
        encoder=network.encoder,
        orders=len(history.baskets),
        trained_until=history.until,
        evaluation=evaluation,
        self_tests=self_tests(network, history.baskets[-1].context),
        comparisons=comparisons,
        memory_weight=network.memory_weight,
        baskets=tuple(
            tuple(map(numbers.__getitem__, b)) for b in memory.worth_remembering(baskets)
        ),
    )
    return Bundle.pack(manifest, to_onnx(network))


def require_orders(history: History, fewest: int, purpose: str) -> None:
    on_menu = history.menu.items.keys()
    if (usable := sum(not on_menu.isdisjoint(basket.items) for basket in history.baskets)) < fewest:
        raise BadInput(
            "too_few_orders_to_train",
            "{purpose} needs at least {fewest} orders of items on the menu, and has {usable}",
            purpose=purpose,
            fewest=fewest,
            usable=usable,
        )


def _held_back(history: History, seen: int) -> list[PastBasket]:
    return scoring.evenly(history.baskets[seen:], _MOST_SCORED_ORDERS)


def best_mix(network: Network, replay: Replay, unseen: Sequence[PastBasket]) -> tuple[float, float]:
    """The best log likelihood, and the memory's weight for it. Counting hits is far noisier."""
    chances = []
    for basket in unseen:
        for prefix, answer in scoring.questions(basket):
            learned = network_chances(network, prefix, basket.context)
            nearest = replay.chain(basket.context.store).memory.scores(prefix) or learned
            chances.append([_chance_of(answer, learned), _chance_of(answer, nearest)])
    if len(chances) < _FEWEST_QUESTIONS:
        return 0, _USUAL_WEIGHT
    fits = np.log(np.array(chances) @ [1 - _MEMORY_WEIGHTS, _MEMORY_WEIGHTS] + 1e-9).mean(axis=0)
    return float(fits.max()), round(float(_MEMORY_WEIGHTS[fits.argmax()]), 2)


def _chance_of(item: str, scores: Scores) -> float:
    return float(scores.values[scores.items.index(item)]) if item in scores.items else 0
