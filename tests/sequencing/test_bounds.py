import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.sequencing.model.placements import within


@st.composite
def rankings(draw):
    categories, ranking = [], []
    for number, size in enumerate(draw(st.lists(st.integers(1, 9), min_size=1, max_size=3))):
        ranking += draw(st.permutations(range(len(ranking), len(ranking) + size)))
        categories += [number] * size
    return np.array(ranking, np.uint16), np.array(categories)


def furthest_move(ranking):
    return np.abs(np.argsort(np.argsort(ranking)) - np.arange(len(ranking))).max(initial=0)


@given(rankings(), st.integers(0, 30), st.sets(st.integers(0, 26)))
def test_no_dish_moves_too_far_or_leaves_its_category_whatever_is_sold_out(given, limit, sold_out):
    ranking, categories = given
    bounded = within(ranking, limit)
    assert sorted(bounded) == sorted(ranking)
    assert (categories[bounded] == categories).all()
    assert furthest_move(bounded) <= limit
    assert furthest_move([dish for dish in bounded if dish not in sold_out]) <= limit
    if furthest_move(ranking) <= limit:
        assert (bounded == ranking).all()


def test_a_dish_goes_as_far_as_it_may():
    assert within(np.array([4, 0, 1, 2, 3], np.uint16), 2).tolist() == [0, 1, 4, 2, 3]
