from datetime import datetime

from edge.suggesting.model.context import Context
from edge.suggesting.model.counts import Basket, Counts

ITEMS = ["bread", "coffee", "beer"]
HISTORY = [Basket(("bread", "coffee"), 8)] * 50 + [Basket(("bread", "beer"), 20)] * 60


def test_the_hour_changes_the_ranking():
    counts = Counts.empty(ITEMS).changed(HISTORY)
    for hour, best in ((8, "coffee"), (20, "beer")):
        ranking = counts.scores(["bread"], Context(datetime(2026, 1, 1, hour))).ranked()
        assert next(item for item in ranking if item != "bread") == best


def test_removed_baskets_are_forgotten_and_the_old_snapshot_is_untouched():
    before = Counts.empty(ITEMS).changed(HISTORY)
    assert before.changed([], HISTORY[50:]).most_popular == ["bread", "coffee"]
    assert before.most_popular == ["bread", "beer", "coffee"]
