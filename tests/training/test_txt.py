import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import torch

from edge.errors import BadInput
from edge.experiments.arms import BoardArm
from edge.restaurant.menu import Category, Item, Menu
from edge.restaurant.rules import Rules
from edge.suggesting import self_test
from edge.suggesting.bundle import FORMAT, Bundle, Manifest
from edge.suggesting.chain import Chain
from edge.suggesting.context import Context
from edge.suggesting.counts import Basket, Counts
from edge.suggesting.model import Model
from edge.training import export
from edge.training.examples import PastBasket, Sampler, build_encoder
from edge.training.fitting import Recipe, fit
from edge.training.pipeline import History, train
from edge.training.scoring import accuracy, torch_scores
from edge.training.txt import Shape, TxT

ITEMS = [f"item-{number}" for number in range(45)]
MENU = Menu(1, (Category("all", "All", tuple(Item(id, id, 100) for id in ITEMS)),))
MORNING, EVENING = (Context(datetime(2026, 1, 5, hour, tzinfo=UTC)) for hour in (8, 20))


@pytest.fixture(scope="module")
def baskets():
    """Item 1 goes with 2. Item 3 goes with 4 in the morning and with 5 in the evening."""
    dice, made = random.Random(0), []
    for day in range(900):
        at = dice.choice([MORNING, EVENING]).local_time + timedelta(days=day)
        planted = [(1, 2), (3, 4 if at.hour == 8 else 5), (0, *dice.sample(range(6, 45), 2))]
        items = tuple(ITEMS[number] for number in dice.choice(planted))
        made.append(PastBasket(items, Context(at, "rain", 11.0), in_adding_order=day % 2 == 0))
    return made


@pytest.fixture(scope="module")
def trained(baskets):
    return train(History(baskets, ITEMS, baskets[-1].context.local_time), Recipe(batch=128))


@pytest.fixture(scope="module")
def network(baskets):
    torch.manual_seed(0)
    encoder = build_encoder(baskets, ITEMS)
    model = TxT(encoder, Shape())
    fit(model, Sampler(baskets, encoder, 500, seed=0), Recipe(batch=128), 150, lambda: None)
    return model, encoder


@pytest.mark.parametrize("arm", [BoardArm.MODEL, BoardArm.COUNTS])
def test_every_learner_finds_planted_pairings_and_obeys_the_rules(trained, baskets, arm):
    counts = Counts.empty(ITEMS).changed(Basket(b.items, b.context.hour) for b in baskets)
    chain = Chain(Model(Bundle.unpack(trained.data)), counts, Rules(MENU, frozenset()))
    for first, context, then in ((1, Context(), 2), (3, MORNING, 4), (3, EVENING, 5)):
        source, items = chain.pick(arm, [ITEMS[first]], context)
        assert (source, items[0]) == (arm, ITEMS[then])
    without = chain._replace(rules=Rules(MENU, frozenset([ITEMS[2]])))
    assert not {ITEMS[1], ITEMS[2]} & set(without.pick(arm, [ITEMS[1]], Context()).items)
    assert set(chain.pick(arm, ITEMS[:40], Context()).items) < set(ITEMS[40:])


def test_onnx_matches_pytorch_for_baskets_of_0_to_40_items(network):
    model, encoder = network
    manifest = Manifest(FORMAT, encoder, 0, None, None, ())
    served, dice = Model(Bundle.pack(manifest, export.to_onnx(model, encoder))), random.Random(1)
    for size in range(41):
        for context in (Context(), MORNING, Context(EVENING.local_time, "rain", 12)):
            basket = dice.sample([*ITEMS, "unknown"], size)
            expected = torch_scores(model, encoder, basket, context).numpy()
            np.testing.assert_allclose(served.scores(basket, context), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("size", range(8))
def test_padding_does_not_change_scores(network, size):
    model, encoder = network
    padded = torch.tensor([encoder.basket_tokens(ITEMS[:size])])
    context = torch.tensor([encoder.context_tokens(MORNING)])
    torch.testing.assert_close(model(padded, context), model(padded[:, : 1 + size], context))


def test_a_bundle_describes_itself_and_says_nothing_of_the_machine(trained, baskets):
    manifest = trained.manifest
    self_test.verify(trained)
    assert (manifest.orders, manifest.trained_until) == (900, baskets[-1].context.local_time)
    assert manifest.evaluation.model.top1 > manifest.evaluation.popular.top1
    assert b"txt.py" not in trained.graph
    assert b"site-packages" not in trained.graph


def test_a_rare_hour_is_treated_as_unknown(baskets):
    night = PastBasket(("item-1",), Context(datetime(2026, 1, 5, 3)), in_adding_order=True)
    assert build_encoder(baskets * 5 + [night] * 30, ITEMS).context["hour"] == ("20", "8")


def test_accuracy_asks_about_every_prefix_and_never_offers_the_basket():
    basket = PastBasket(tuple("abfc"), Context(), in_adding_order=True)
    found = accuracy(lambda prefix, context: "abcdef", [basket])
    assert (found.questions, found.top1, found.top3) == (3, 2 / 3, 2 / 3)


def test_too_few_orders_is_a_clear_error(baskets):
    with pytest.raises(BadInput, match="at least 20 orders of items on the menu, and has 3"):
        train(History(baskets[:3], ITEMS), Recipe())
    with pytest.raises(BadInput, match="and has 0"):
        train(History(baskets, ["a dish that never sold"]), Recipe())


def test_history_with_dates_alone_still_has_a_cut_off(office):
    office.import_orders("Order,Date,Item\n1,2026-01-13,Tea\n2,2026-01-12,Tea\n")
    assert History.load(office.store).until == datetime(2026, 1, 13, 23, 59, 59, tzinfo=UTC)
