from hypothesis import given
from hypothesis import strategies as st

from edge.suggesting.model import memory
from edge.suggesting.model.memory import Memory, topped_up

ITEMS = tuple("abcdefgh")
baskets = st.lists(st.sampled_from([*ITEMS, "retired"]), unique=True)


def ranking(past, basket):
    return "".join(Memory(ITEMS, past).scores(basket).ranked())


def test_a_regulars_whole_order_beats_a_common_pairing():
    past = ["ab"] * 30 + ["acdh"]
    assert (ranking(past, "a")[0], ranking(past, "acd")[0]) == ("b", "h")


def test_of_two_equal_habits_the_newer_wins():
    assert ranking(["ab"] * 5 + ["ac"] * 5, "a") == "cb"


def test_it_holds_only_the_latest_baskets(monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 2)
    assert ranking(["ab", "ac", "ad", "a"], "a") == "dc"


@given(st.lists(baskets, max_size=12), baskets)
def test_chances_add_up_and_leave_out_the_basket(past, basket):
    known = set(basket) & set(ITEMS)
    guides = [set(one) & set(ITEMS) for one in past if known & set(one)]
    scores = Memory(ITEMS, past).scores(basket)
    assert (scores is None) == all(guide <= known for guide in guides)
    if scores:
        assert abs(scores.values.sum() - 1) < 1e-9
        assert set(scores.ranked()) <= set().union(*guides) - known


def test_a_bundles_baskets_fill_in_only_for_those_that_the_store_lacks():
    assert topped_up(["ba", "cd"], ["ab", "ef", "ab"]) == ["ab", "ef", "ba", "cd"]
    assert topped_up(["ab", "cd"], ["ab"]) == ["ab", "cd"]


@given(st.lists(baskets, max_size=12), st.lists(baskets, max_size=3), st.integers(0, 3), baskets)
def test_one_that_follows_another_is_as_if_built_afresh(past, new, dropped, basket):
    window = past[dropped:] + new
    followed, fresh = (Memory(ITEMS, window, before) for before in (Memory(ITEMS, past), None))
    first, second = (one.scores(basket) for one in (followed, fresh))
    assert (first and list(first.ranked())) == (second and list(second.ranked()))
    assert (followed._baskets == fresh._baskets).all()
