import pytest

from edge.experiments.arms import BoardArm
from edge.restaurant.menu import Category, Item, Menu
from edge.restaurant.rules import Rules
from edge.suggesting.chain import Chain
from edge.suggesting.context import Context
from edge.suggesting.counts import Basket, Counts
from edge.suggesting.model import Model

MENU = Menu(1, (Category("all", "All", tuple(Item(id, id, 100) for id in "abcdef")),))
A_TO_F = Counts.empty("abcdef").changed(Basket(tuple("abcdef"[:n]), None) for n in range(1, 7))


def pick(arm, basket="", sold_out="", model=None, counts=A_TO_F):
    chain = Chain(model, counts, Rules(MENU, frozenset(sold_out)))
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


def test_a_model_that_fails_in_service_is_passed_over(sample_bundle, monkeypatch, caplog):
    model = Model(sample_bundle)
    monkeypatch.setattr(model, "scores", lambda basket, context: float("nan"))
    assert pick("model", "a", model=model) == ("counts", "bcd")
    assert "not finite" in caplog.text
