from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.core.money import Currency
from edge.menu.model.repricing import Rounding, by_percentage, roundings


@pytest.mark.parametrize(
    ("code", "prices", "raised"),
    [
        ("GBP", [495, 895, 1295], [530, 960, 1385]),
        ("USD", [719, 899, 329], [769, 962, 352]),
        ("EUR", [1200, 1500, 900], [1280, 1610, 960]),
        ("JPY", [880, 1200, 450], [940, 1280, 480]),
        ("HUF", [249000, 319000, 99000], [266000, 341000, 106000]),
        ("KWD", [1250, 2750, 3500], [1350, 2950, 3750]),
    ],
)
def test_new_prices_are_written_like_the_old(code, prices, raised):
    rounding = roundings(Currency.named(code), prices)[0]
    assert [by_percentage(price, Decimal(7), rounding) for price in prices] == raised


def test_an_ending_does_not_double_a_small_price():
    ending = Rounding(100, 5)
    assert [by_percentage(price, Decimal(10), ending) for price in (50, 895)] == [55, 995]


@given(
    st.integers(0, 10**6),
    st.decimals(-99, 1000, places=1),
    st.sampled_from(roundings(Currency.named("GBP"), [10**6])),
)
def test_rounding_never_goes_the_wrong_way_or_changes_what_is_free(price, percentage, rounding):
    new = by_percentage(price, percentage, rounding)
    assert (new - price) * percentage >= 0
    assert (new > 0) == (price > 0)
