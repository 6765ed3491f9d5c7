import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.db import rankings


@given(st.lists(st.integers(0, 2**16 - 1), max_size=300))
def test_any_ranking_comes_back_as_it_was(dishes):
    stored = rankings.packed(np.array(dishes, np.uint16))
    assert stored  # or it would pass for one that was thinned
    assert rankings.unpacked(stored).tolist() == dishes


def test_a_shuffled_menu_takes_five_bits_a_dish():
    shuffled = np.lexsort((np.random.default_rng(0).random(2000), np.arange(2000) // 10))
    assert len(rankings.packed(shuffled.astype(np.uint16))) < 2000 * 5 / 8
