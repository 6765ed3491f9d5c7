import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.menu.model.menu import Category, Item, Menu
from edge.menu.model.pins import PinnedPositions

MENU = Menu(1, tuple(Category(c, c, tuple(Item(c + i, i, 1) for i in "abcde")) for c in "xy"))


@given(
    order=st.permutations(range(5)),
    on_sale=st.lists(st.booleans(), min_size=10, max_size=10),
    pins=st.dictionaries(st.integers(0, 4), st.integers(1, 7), max_size=3),
)
def test_pins_take_their_places_and_the_rest_keep_their_order(order, on_sale, pins):
    ranking, on_sale = np.array([*order, 9, 8, 7, 6, 5], np.uint16), np.array(on_sale)
    on_sale[list(pins)] = True
    holds = PinnedPositions(
        tuple(sorted((position, dish) for dish, position in pins.items())), frozenset({1})
    )
    served = holds.applied(MENU, ranking, on_sale).tolist()
    assert served[5:] == [5, 6, 7, 8, 9]
    assert [dish for dish in served[:5] if dish not in pins] == [d for d in order if d not in pins]
    shown = [dish for dish in served[:5] if on_sale[dish]]
    free = [place for place, dish in enumerate(shown) if dish not in pins]
    assert free == holds.free_places(MENU, MENU.spans[0], on_sale).tolist()
    if len(set(pins.values())) == len(pins) and max(pins.values(), default=0) <= len(shown):
        assert {dish: shown.index(dish) + 1 for dish in pins} == pins
