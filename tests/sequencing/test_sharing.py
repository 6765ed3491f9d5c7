"""A new store starts from what its chain has learned."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from edge.sequencing.model.choice import sharing
from edge.sequencing.model.choice.sharing import Summary
from tests.sequencing.planted import Room, priced

MENU = priced(*[[500, 600, 700, 800, 1500]] * 4)
APPEALS = np.tile([3, 1, 1, 1, 1], 4)


def from_the_top(dishes, positions):
    return APPEALS[dishes] * 0.6**positions


def from_the_bottom(dishes, positions):
    return APPEALS[dishes] * 0.6 ** (6 - positions)


def sent(summary):
    return msgspec.json.decode(msgspec.json.encode(summary), type=Summary)


def summary_of(room, seed, sessions=150):
    room.dice = np.random.default_rng(seed)
    room.shuffle(sessions)
    return sent(room.model.summary(room.menu))


def new_store(chain, rates, menu=MENU):
    room = Room(menu, rates)
    room.model.prior = sharing.warm_start(menu, room.model.prior, chain)
    return room


@pytest.fixture(scope="module")
def chain():
    return sent(sharing.pooled([summary_of(Room(MENU, from_the_top), seed) for seed in range(3)]))


def test_a_new_store_ranks_and_stops_shuffling_before_its_first_guest(chain):
    alone, warm = Room(MENU, from_the_top).plan(), new_store(chain, from_the_top).plan()
    assert (alone.ranking[0], warm.ranking[0]) == (0, 4)
    assert alone.shuffles > 0.5 > 0.1 > warm.shuffles


def test_its_own_guests_overrule_the_chain(chain):
    assert new_store(chain, from_the_bottom).serve(300).ranking[4] == 4


def test_what_came_from_the_chain_does_not_go_back_as_news(chain):
    alone = summary_of(Room(MENU, from_the_top), 9, 100)
    warm = summary_of(new_store(chain, from_the_top), 9, 100)
    assert warm.habits.precision[0] == pytest.approx(alone.habits.precision[0], rel=0.1)
    assert warm.dishes["a0"] == pytest.approx(alone.dishes["a0"], abs=0.1)


def test_dishes_are_matched_by_id_and_a_special_stays_unknown(chain):
    first, *rest = MENU.categories
    items = replace(first.items[1], id="special"), *first.items[::-1]
    menu = type(MENU)(2, (replace(first, items=items), *rest))
    prior = new_store(chain, from_the_top, menu).model.prior
    assert (prior.mean[0], prior.variance[0]) == (0, 1)
    assert prior.mean[5] - prior.mean[1:5].mean() == pytest.approx(np.log(3), abs=0.3)


@pytest.mark.parametrize("number", [1e5, -1e7])
def test_a_faulty_stores_summary_is_known_for_one(chain, number):
    habits = msgspec.structs.replace(chain.habits, evidence=(number,) * len(chain.habits.evidence))
    assert sharing.is_plausible(chain)
    assert not sharing.is_plausible(msgspec.structs.replace(chain, habits=habits))
