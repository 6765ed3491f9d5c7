import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.menu.model.pins import PinnedPositions
from edge.sequencing.model.placements import arranged
from tests.sequencing.menus import are_together, menu_of, ranked_menus


def furthest_move(menu, ranking):
    homes = menu.owners_places[np.array(ranking, int)]
    return np.abs(np.argsort(np.argsort(homes)) - np.arange(len(ranking))).max(initial=0)


@given(ranked_menus(), st.integers(0, 12), st.sets(st.integers(0, 26)))
def test_no_dish_moves_too_far_or_leaves_its_category_whatever_is_sold_out(given, limit, sold_out):
    menu, ranking = given[0], np.array(given[1], np.uint16)
    bounded, unbounded = arranged(menu, ranking, limit), arranged(menu, ranking, None)
    assert sorted(bounded) == sorted(unbounded) == sorted(ranking)
    assert all(are_together(menu, one) for one in (bounded, unbounded, menu.owners_ranking))
    assert (menu.category_numbers[bounded] == menu.category_numbers).all()
    assert furthest_move(menu, bounded) <= limit
    assert furthest_move(menu, [dish for dish in bounded if dish not in sold_out]) <= limit
    if furthest_move(menu, unbounded) <= limit:
        assert (bounded == unbounded).all()


@given(ranked_menus(), st.none() | st.integers(0, 4))
def test_sizes_stand_as_the_owner_lists_them_or_in_reverse(given, limit):
    menu, ranking = given[0], arranged(given[0], np.array(given[1], np.uint16), limit)
    listed = menu.owners_runs
    assert all(run in listed or run[::-1] in listed for run in menu.runs(ranking))
    assert (arranged(menu, ranking, limit) == ranking).all()


def test_a_dish_is_turned_round_only_within_the_limit():
    menu, ranking = menu_of([3]), np.array([2, 0, 1], np.uint16)
    assert [arranged(menu, ranking, limit).tolist() for limit in (1, 2)] == [[0, 1, 2], [2, 1, 0]]


def test_a_dish_goes_as_far_as_it_may():
    ranking = np.array([4, 0, 1, 2, 3], np.uint16)
    assert arranged(menu_of([1] * 5), ranking, 2).tolist() == [0, 1, 4, 2, 3]
    assert arranged(menu_of([1, 1, 1, 2]), ranking, 2).tolist() == [0, 3, 4, 1, 2]
    assert arranged(menu_of([1] * 5), ranking, None).tolist() == ranking.tolist()


@given(
    ranked_menus(), st.dictionaries(st.integers(0, 20), st.integers(1, 9), max_size=3), st.data()
)
def test_no_pin_parts_a_dishs_sizes_or_stands_later_than_it_should(given, pins, data):
    menu, ranking = given[0], arranged(given[0], np.array(given[1], np.uint16), None)
    count = len(ranking)
    on_sale = np.array(data.draw(st.lists(st.booleans(), min_size=count, max_size=count)), bool)
    pins = sorted((position, dish) for dish, position in pins.items() if dish < count)
    served = PinnedPositions(tuple(pins)).applied(menu, ranking, on_sale)
    assert sorted(served) == sorted(ranking)
    assert are_together(menu, served)
    assert (menu.category_numbers[served] == menu.category_numbers).all()
    for position, dish in pins[:1]:
        span = menu.spans[menu.category_numbers[dish]]
        assert [d for d in served[span] if on_sale[d] or d == dish].index(dish) < position


def test_a_pin_keeps_its_exact_position_if_any_dish_fits_before_it():
    menu = menu_of([3, 1, 2])
    served = PinnedPositions(((2, 5),)).applied(menu, menu.owners_ranking, np.ones(6, bool))
    assert served.tolist() == [3, 5, 4, 0, 1, 2]
