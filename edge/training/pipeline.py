"""From stored orders to a bundle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time

import torch
from tqdm import tqdm

from edge.errors import BadInput
from edge.restaurant.records import Order
from edge.restaurant.settings import Settings
from edge.store import menus, orders, restaurant
from edge.store.database import Store
from edge.suggesting.bundle import FORMAT, Bundle, Evaluation, Manifest
from edge.suggesting.encoder import Encoder
from edge.training import export, scoring
from edge.training.examples import PastBasket, Sampler, build_encoder, past_baskets
from edge.training.fitting import Recipe, fit
from edge.training.txt import Shape, TxT

MIN_ORDERS = 20
MAX_ORDERS = 200_000
_HELD_BACK = 0.1
_FINISHING_STEPS = 0.2  # as a share of the main run's
_FINISHING_RATE = 0.4
_MAX_SCORED_ORDERS = 2_000


@dataclass(frozen=True)
class History:
    baskets: Sequence[PastBasket]  # oldest first
    on_menu: Sequence[str]
    until: datetime | None = None  # None where the orders have no dates

    @classmethod
    def load(cls, store: Store) -> "History":
        with store.read() as db:
            settings, stored = restaurant.settings(db), list(orders.history(db, MAX_ORDERS))
            baskets = past_baskets(stored, menus.known_items(db), settings)
            until = _latest_time(stored[-1], settings) if stored else None
            return cls(baskets, list(menus.current(db).items), until)


def _latest_time(order: Order, settings: Settings) -> datetime | None:
    if order.at or order.business_day is None:
        return order.at
    return settings.to_utc(datetime.combine(order.business_day, time(23, 59, 59)))


def train(history: History, recipe: Recipe, seed: int = 0) -> Bundle:
    """Learn from all but the newest orders, score on those, then finish on all of them."""
    baskets, on_menu = history.baskets, set(history.on_menu)
    if (usable := sum(not on_menu.isdisjoint(basket.items) for basket in baskets)) < MIN_ORDERS:
        raise BadInput(
            f"training needs at least {MIN_ORDERS} orders of items on the menu, and has {usable}; "
            "run `maitre orders import` first"
        )
    torch.manual_seed(seed)
    encoder = build_encoder(baskets, history.on_menu)
    model = TxT(encoder, Shape())
    cut = math.floor(len(baskets) * (1 - _HELD_BACK))
    half_life = recipe.half_life * len(baskets)
    steps = recipe.steps(baskets[:cut])
    finishing_steps = math.ceil(steps * _FINISHING_STEPS)
    with tqdm(desc="Training", total=steps + finishing_steps, unit="step", mininterval=1) as bar:
        fit(model, Sampler(baskets[:cut], encoder, half_life, seed), recipe, steps, bar.update)
        evaluation = _evaluate(model, encoder, baskets[:cut], baskets[cut:])
        gentler = replace(recipe, learning_rate=recipe.learning_rate * _FINISHING_RATE)
        fit(model, Sampler(baskets, encoder, half_life, seed), gentler, finishing_steps, bar.update)
    cases = export.self_tests(model, encoder, baskets[-1].context)
    manifest = Manifest(FORMAT, encoder, len(baskets), history.until, evaluation, cases)
    return Bundle.pack(manifest, export.to_onnx(model, encoder))


def _evaluate(
    model: TxT, encoder: Encoder, seen: Sequence[PastBasket], unseen: Sequence[PastBasket]
) -> Evaluation | None:
    scored = unseen[:: math.ceil(len(unseen) / _MAX_SCORED_ORDERS)]
    ours = scoring.accuracy(scoring.torch_ranker(model, encoder), scored)
    popular = scoring.accuracy(scoring.popularity(seen), scored)
    return Evaluation(ours, popular) if ours and popular else None
