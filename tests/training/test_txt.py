import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import torch

from benchmarks import context_effects
from edge.core.errors import BadInput
from edge.experiments.model.arms import BoardArm
from edge.menu.model.availability import Availability
from edge.menu.model.menu import Category, Item, Menu
from edge.suggesting import self_test
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.context import Context
from edge.suggesting.model.history import History, PastBasket
from edge.suggesting.model.inference import Model
from edge.suggesting.model.scoring import Replay
from edge.training import baselines
from edge.training.examples import Examples, build_encoder
from edge.training.pipeline import Trainer, pack, train
from edge.training.recipe import Encoded, Recipe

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
        made.append(PastBasket(items, Context(at, "rain", 11.0), day % 2 == 0, at))
    return made


@pytest.fixture(scope="module")
def history(baskets):
    return History(baskets, MENU)


@pytest.fixture(scope="module")
def network(history):
    trainer = Trainer(Recipe(batch=128, passes=2, min_steps=40))  # the pairings are plain
    return trainer.final(trainer.draft(history))


@pytest.fixture(scope="module")
def trained(network, history):
    return pack(network, history)


@pytest.mark.parametrize("arm", [BoardArm.MODEL, BoardArm.COUNTS])
def test_every_source_finds_planted_pairings_and_obeys_the_rules(trained, history, arm):
    chain = Replay(history).chain(None)._replace(model=Model(Bundle.unpack(trained.data)))
    for first, context, then in ((1, Context(), 2), (3, MORNING, 4), (3, EVENING, 5)):
        source, items = chain.pick(arm, [ITEMS[first]], context)
        assert (source, items[0]) == (arm, ITEMS[then])
    without = chain._replace(rules=Availability(MENU, frozenset([ITEMS[2]])))
    assert not {ITEMS[1], ITEMS[2]} & set(without.pick(arm, [ITEMS[1]], Context()).items)
    assert set(chain.pick(arm, ITEMS[:40], Context()).items) < set(ITEMS[40:])


@pytest.mark.parametrize("name", list(baselines.BASELINES)[1:])
@pytest.mark.slow
def test_every_baseline_but_popularity_finds_a_planted_pairing(history, name, monkeypatch):
    monkeypatch.setattr(Recipe, "lengths", lambda self, baskets: [1])
    torch.manual_seed(0)
    # The published recipe takes one step for each 512 orders.
    past = replace(history, baskets=history.baskets * (12 if "published" in name else 1))
    ranker = baselines.BASELINES[name](past)

    def best(first, context):
        return next(item for item in ranker([first], context) if item != first)

    assert best("item-1", MORNING) == "item-2"
    if name in ("Contextual ItemCF", "GRU with latent cross"):
        assert (best("item-3", MORNING), best("item-3", EVENING)) == ("item-4", "item-5")


def test_planted_weather_time_store_and_region_effects_are_recovered():
    history = context_effects.simulated(5_000, seed=50)
    network = Trainer().alone(history)
    found = {
        name: context_effects.recovered(network, e) for name, e in context_effects.EFFECTS.items()
    }
    assert {name: odds for name, odds in found.items() if not 1.7 < odds < 6} == {}


def test_the_memory_weighs_more_where_regulars_repeat_their_orders():
    def weight(usuals):
        dice = random.Random(0)
        kinds = [tuple(dice.sample(ITEMS, 5)) for _ in range(usuals)]
        past = [PastBasket(dice.choice(kinds), Context(), False) for _ in range(600)]
        trainer = Trainer(Recipe(batch=128, passes=3, short_run=0))
        return trainer.draft(History(past, MENU)).network.memory_weight

    assert weight(100) > 0.6 > 0.2 > weight(100_000)


def test_onnx_matches_pytorch_for_baskets_of_0_to_40_items(network, trained):
    served, dice = Model(trained), random.Random(1)
    for size in range(41):
        for context in (Context(), MORNING, Context(EVENING.local_time, "rain", 12, "a", "b")):
            basket = dice.sample([*ITEMS, "unknown"], size)
            expected = network.scores(basket, context)
            np.testing.assert_allclose(served.scores(basket, context), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("size", range(8))
def test_padding_does_not_change_scores(network, size):
    model, encoder = network.model, network.encoder
    padded = torch.tensor([encoder.basket_tokens(ITEMS[:size])])
    context = torch.tensor([encoder.context_tokens(MORNING)])
    torch.testing.assert_close(model(padded, context), model(padded[:, : 1 + size], context))


def test_the_bag_sums_alike_in_training_and_in_service(network):
    bag, tokens = network.model.bag, torch.tensor([network.encoder.basket_tokens(ITEMS[:3])])
    served = bag(tokens)
    bag.training = True  # and not its dropout
    torch.testing.assert_close(bag(tokens), served, rtol=0, atol=1e-5)
    bag.training = False


@pytest.mark.parametrize("ordered", [True, False])
def test_examples_are_encoded_as_serving_encodes_them(history, ordered):
    torch.manual_seed(0)
    encoder, items = build_encoder(history), tuple(ITEMS[:12])
    past = [PastBasket(items, MORNING, ordered), PastBasket(tuple(ITEMS[:20]), EVENING, True)]
    batch, cuts = (
        Examples(Encoded.of(past, encoder), encoder).prefixes(torch.zeros(200, dtype=torch.long)),
        set(),
    )
    for tokens, context, chosen, target in zip(*batch, strict=True):
        held, following = ({encoder.items[n] for n in m.nonzero()[:, 0]} for m in (chosen, target))
        cuts.add(cut := len(held))
        assert context.tolist() == encoder.context_tokens(MORNING)
        if ordered:
            assert (tokens.tolist(), following) == (
                encoder.basket_tokens(items[:cut]),
                {items[cut]},
            )
        else:
            assert following == set(items) - held
            assert {encoder.items[token - 2] for token in tokens[1 : cut + 1]} <= held
    assert cuts == set(range(12))


def test_a_bundle_describes_itself_and_says_nothing_of_the_machine(trained, baskets):
    manifest = trained.manifest
    self_test.verify(trained)
    assert (manifest.orders, manifest.trained_until) == (900, baskets[-1].context.local_time)
    assert Model(trained).baskets == [basket.items for basket in baskets]
    assert b"txt.py" not in trained.graph
    assert b"site-packages" not in trained.graph


def test_a_rare_hour_is_treated_as_unknown(baskets):
    night = PastBasket(("item-1",), Context(datetime(2026, 1, 5, 3)), in_adding_order=True)
    assert build_encoder(History(baskets * 5 + [night] * 30, MENU)).context["hour"] == ("20", "8")


def test_too_few_orders_is_a_clear_error(history):
    with pytest.raises(BadInput, match="at least 20 orders of items on the menu, and has 3"):
        train(history.first(3))
    with pytest.raises(BadInput, match="and has 0"):
        train(replace(history, menu=Menu(1, ())))
