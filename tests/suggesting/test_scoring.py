from datetime import UTC, datetime

import pytest

from edge.suggesting.model.context import Context
from edge.suggesting.model.history import PastBasket
from edge.suggesting.model.scoring import Hits
from edge.suggesting.sql import past_orders


def alphabetical(basket, context):
    return "abcdef"


def past(*baskets):
    return [PastBasket(tuple(items), Context(), in_adding_order=True) for items in baskets]


def test_every_prefix_is_asked_about_and_the_basket_is_never_offered():
    hits = Hits.of(alphabetical, past("abfc", "af"))
    assert (hits.accuracy.questions, hits.accuracy.top1, hits.accuracy.top3) == (4, 0.5, 0.5)
    assert (hits.last_top1.tolist(), hits.offered) == ([1, 0], set("bcde"))


def test_intervals_resample_whole_orders():
    def width(baskets):
        hits = Hits.of(lambda *_: "abcdefghijklmnopqrstuvwxyz", past(*baskets))
        found = hits.percent(hits.top3)
        assert found.estimate == 50
        return found.high - found.low

    assert width(["abcde", "vwxyz"] * 50) == pytest.approx(2 * width(["ab", "az"] * 200), rel=0.15)


def test_a_paired_difference_has_no_doubt_where_both_answer_alike():
    hits = Hits.of(alphabetical, past("ab", "af") * 20)
    assert (hits.lead_over(hits).low, hits.lead_over(hits).high) == (0, 0)


def test_a_cut_off_marks_what_a_model_has_seen_with_dates_alone_or_none(office):
    office.import_orders("Order,Date,Item\n1,2026-01-13,Tea\n2,2026-01-12,Tea\n3,2026-01-12,Tea\n")
    stored = past_orders(office.db)
    assert stored.until == datetime(2026, 1, 13, 23, 59, 59, tzinfo=UTC)
    assert [stored.seen_by(stored.first(n).until, n) for n in (1, 2, 3)] == [2, 2, 3]
    assert stored.seen_by(None, 1) == 1


def test_one_order_dated_years_ahead_is_not_a_cut_off(office):
    rows = "".join(f"{number},2026-01-13,Tea\n" for number in range(100))
    office.import_orders(f"Order,Date,Item\n{rows}100,2035-01-13,Tea\n")
    assert past_orders(office.db).until.year == 2026
