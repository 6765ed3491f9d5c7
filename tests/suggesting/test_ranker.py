from types import SimpleNamespace

import numpy as np
import pytest

from edge.experiments.model.arms import BoardArm, RankBy
from edge.menu.model.availability import Availability
from edge.menu.model.menu import Category, Item, Menu
from edge.suggesting.model.context import Context, Encoder
from edge.suggesting.model.counts import Basket, Counts
from edge.suggesting.model.inference import Model
from edge.suggesting.model.memory import Memory
from edge.suggesting.model.ranker import FallbackRanker

MENU = Menu(1, (Category("all", "All", tuple(Item(id, id, 100) for id in "abcdef")),))
A_TO_F = Counts.empty("abcdef").changed(Basket(tuple("abcdef"[:n]), None) for n in range(1, 7))


def pick(arm, basket="", sold_out="", model=None, counts=A_TO_F):
    chain = FallbackRanker(model, Memory(()), counts, Availability(MENU, frozenset(sold_out)))
    source, items = chain.pick(BoardArm(arm), list(basket), Context())
    return source, "".join(items)


@pytest.mark.parametrize("arm", ["counts", "popular"])
@pytest.mark.parametrize(("sold_out", "items"), [("b", "cde"), ("bcd", "ef")])
def test_rules_come_before_the_top_three_are_cut(arm, sold_out, items):
    assert pick(arm, "a", sold_out) == (arm, items)


def test_nothing_eligible_is_an_empty_answer():
    assert pick("model", "a", "bcdef") == ("none", "")


def test_the_none_arm_shows_nothing():
    assert pick("none") == ("none", "")


def test_with_no_history_the_owners_order_answers():
    assert pick("model", "b", counts=Counts.empty("abcdef")) == ("popular", "acd")


def test_later_sources_fill_what_the_first_cannot():
    counts = Counts.empty("abcdef").changed([Basket(("a", "f"), 12), Basket(("e",), 12)])
    assert pick("counts", "a", counts=counts) == ("counts", "feb")


def test_a_model_that_knows_nothing_on_sale_is_passed_over(sample_bundle):
    assert pick("model", "a", model=Model(sample_bundle)) == ("counts", "bcd")


def test_with_no_model_the_nearest_baskets_answer_and_counts_fill_up():
    chain = FallbackRanker(None, Memory(MENU.item_ids, ["af", "be"]), A_TO_F, Availability(MENU))
    assert chain.pick(BoardArm.MODEL, ["a"], Context()) == ("counts", ("f", "b", "c"))
    assert chain.pick(BoardArm.MODEL, ["c"], Context()) == ("counts", ("a", "b", "d"))
    assert chain.pick(BoardArm.COUNTS, ["a"], Context()) == ("counts", ("b", "c", "d"))


@pytest.mark.parametrize(("basket", "likeliest"), [("a", "f"), ("c", "a")])
def test_chances_add_up_to_one_outside_the_basket(basket, likeliest):
    chain = FallbackRanker(None, Memory(MENU.item_ids, ["af", "be"]), A_TO_F, Availability(MENU))
    found, chances = chain.chances([basket], Context())
    assert (found, next(chances.ranked())) == ("counts", likeliest)
    assert chances.values.sum() == pytest.approx(1)
    assert basket not in chances.ranked()


def network(items, logits, memory_weight=0.0):
    encoder, logits = Encoder(tuple(items), {}, 8), np.array(logits, np.float32)
    return SimpleNamespace(encoder=encoder, memory_weight=memory_weight, scores=lambda *_: logits)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_model_that_fails_in_service_is_passed_over(bad, caplog):
    assert pick("model", "a", model=network("def", [1, bad, 0])) == ("counts", "bcd")
    assert "not finite" in caplog.text


@pytest.mark.parametrize(("weight", "first"), [(0, "b"), (0.2, "b"), (0.5, "e")])
def test_the_memory_is_mixed_in_by_the_bundles_weight(weight, first):
    model, memory = network("abcde", [9, 2, 1, 0, -1], weight), Memory(MENU.item_ids, ["ae"])
    chain = FallbackRanker(model, memory, A_TO_F, Availability(MENU, frozenset()))
    assert chain.pick(BoardArm.MODEL, ["a"], Context()).items[0] == first


def test_an_item_that_the_network_never_saw_is_suggested_once_it_sells():
    model, memory = network("abcde", [0] * 5), Memory(MENU.item_ids, ["af", "ab"])
    chain = FallbackRanker(model, memory, A_TO_F, Availability(MENU, frozenset()))
    assert chain.pick(BoardArm.MODEL, ["a"], Context()) == ("model", ("f", "b", "c"))


def test_an_item_that_was_unsold_in_training_is_no_worse_off():
    model = network("abcdef", [0, 0, 0, 0, 0, -9])
    model.encoder = Encoder(tuple("abcdef"), {}, 8, unsold=("f",))
    chain = FallbackRanker(
        model, Memory(MENU.item_ids, ["af", "ab"]), A_TO_F, Availability(MENU, frozenset())
    )
    assert chain.pick(BoardArm.MODEL, ["a"], Context()).items[0] == "f"


def test_variety_turns_to_the_next_source_before_it_repeats_a_category():
    chain = board(
        {"drinks": [(n, 1) for n in "abcd"], "e": [("e", 1)], "f": [("f", 1)]}, variety=True
    )
    drinks = Counts.empty("abcdef").changed([Basket(tuple("abcd"), None)])
    assert chain._replace(counts=drinks).pick(BoardArm.COUNTS, ["a"], Context()).items == tuple(
        "bef"
    )


def board(categories, **settings):
    """Each item is (name, price, cost), and less likely than the one before."""
    listed = (
        Category(c, c, tuple(Item(i[0], *i) for i in items)) for c, items in categories.items()
    )
    ids = (menu := Menu(1, tuple(listed))).item_ids
    counts = Counts.empty(ids).changed(Basket(ids[: n + 1], None) for n in range(len(ids)))
    model = network(ids, np.log(counts.together.diagonal()))
    return FallbackRanker(model, Memory(()), counts, Availability(menu, frozenset()), **settings)


@pytest.mark.parametrize("arm", [BoardArm.MODEL, BoardArm.COUNTS, BoardArm.POPULAR])
class TestEverySource:
    def test_never_offers_two_sizes_of_one_thing(self, arm):
        names = [
            "Fries",
            "Large Fries",
            "Cola 330ml",
            "COLA (1.5 L)",
            "Wings 6pc",
            "Wings 12 pc",
            "Pie",
        ]
        chain = board({"all": [(name, 100) for name in names]})
        assert chain.pick(arm, [], Context()).items == ("Fries", "Cola 330ml", "Wings 6pc")
        assert chain.pick(arm, ["Large Fries"], Context()).items == (
            "Cola 330ml",
            "Wings 6pc",
            "Pie",
        )

    def test_variety_repeats_a_category_only_when_it_must(self, arm):
        menu = {
            "mains": [(n, 100) for n in "abc"],
            "sides": [("d", 100), ("e", 100)],
            "tea": [("f", 100)],
        }
        assert board(menu, variety=True).pick(arm, [], Context()).items == tuple("adf")
        assert board(menu, variety=True).pick(arm, ["f"], Context()).items == tuple("adb")

    @pytest.mark.parametrize(
        ("rank_by", "items"), [("likelihood", "abc"), ("revenue", "cda"), ("margin", "dab")]
    )
    def test_ranks_by_what_was_asked(self, arm, rank_by, items):
        menu = {"all": [("a", 100, 10), ("b", 100, 10), ("c", 900, 950), ("d", 900, 100)]}
        assert board(menu, rank_by=RankBy(rank_by)).pick(arm, [], Context()).items == tuple(items)

    def test_an_item_on_trial_takes_the_last_place_within_the_rules(self, arm):
        chain = board({"all": [(name, 100) for name in ("tea", "b", "c", "Large tea", "e")]})
        for trial, last in ((["e"], "e"), (["Large tea"], "c"), (["gone", "e"], "e"), (["b"], "c")):
            assert chain.pick(arm, [], Context(), trial).items == ("tea", "b", last)
