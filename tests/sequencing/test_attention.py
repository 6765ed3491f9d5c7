"""Attention that is not one smooth curve."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from edge.sequencing.model.choice import arranging, sized
from tests.sequencing.planted import Room, priced

pytestmark = pytest.mark.slow


def learned_attention(lengths, attention):
    menu = priced(*([500] * length for length in lengths))
    own = np.repeat(lengths, lengths)
    room = Room(menu, lambda _, positions: 3 / own * attention(positions - 1, own))
    room.shuffle(400)
    return room.model.beliefs.attention


def error(learned, length, attention):
    """The largest, in log attention."""
    apart = np.log(learned.in_category(length, length)[0] / attention(np.arange(length), length))
    return np.abs(apart - apart.mean()).max()


SCREENS = {
    "three columns": lambda above, _: np.array([1, 1.4, 0.8])[above % 3] * 0.9 ** (above // 3),
    "four columns": lambda above, _: np.array([1.4, 1, 1, 0.7])[above % 4],
    "a fold": lambda above, _: np.where(above < 7, 1.5, 0.7),
}


@pytest.mark.parametrize("screen", SCREENS)
def test_columns_and_a_fold_are_found_far_down_a_long_category(screen):
    assert error(learned_attention([20, 20, 20], SCREENS[screen]), 20, SCREENS[screen]) < 0.15


def test_attention_may_fall_as_far_over_a_short_category_as_over_a_long_one():
    def halving(above, length):
        return 1.5 * 0.4 ** (above / (length - 1))

    learned = learned_attention([4, 4, 16, 16], halving)
    assert max(error(learned, length, halving) for length in (4, 16)) < 0.1


MENU = priced(*[[1000, 1100, 600, 500, 400]] * 4)
APPEAL = np.tile([2.4, 0.4, 1, 0.6, 0.6], 4)


def stopping_at_the_first(dishes, _):
    appeals = APPEAL[dishes].reshape(4, 5)
    return (np.exp(-0.4 * (appeals.cumsum(axis=1) - appeals)) * -np.expm1(-0.4 * appeals)).ravel()


@pytest.fixture(scope="module")
def stopped():
    room = Room(MENU, lambda *shown: 2 * stopping_at_the_first(*shown))
    return room.model, room.shuffle(600)


def test_a_place_under_a_favourite_gets_less_attention_only_if_guests_stop_there(stopped):
    assert stopped[0].beliefs.stopping == pytest.approx(0.4, abs=0.12)
    room = Room(MENU, lambda dishes, positions: APPEAL[dishes] * 0.67**positions)
    room.shuffle(600)
    assert room.model.beliefs.stopping < 0.03


def test_both_kinds_of_swap_find_the_best_ranking_for_guests_who_stop(stopped):
    lineup = replace(stopped[1].lineups[0], pull_worth=0, pull_worth_variance=0)
    lineup = replace(lineup, appeal_variance=np.zeros(5), attention_factors=np.zeros((5, 1)))
    lineup = replace(lineup, attention=0.6 ** np.arange(5), stops=0.5 * APPEAL[:5])
    lineup = replace(lineup, appeal=-np.expm1(-lineup.stops))
    worths, start = lineup.worth.dishes, np.arange(5)[::-1]
    best = max(permutations(range(5)), key=lambda one: lineup.average_pick(np.array(one), worths))
    assert best[0] == 1  # the dearest, though few like it: it costs the favourite little
    assert tuple(arranging.improved(lineup, start, None)) == best
    assert tuple(sized.improved(MENU, lineup, start, None)) == best
