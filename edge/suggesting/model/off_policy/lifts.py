"""What showing an item added to an order, for each row of the log."""

import numpy as np

from edge.suggesting.model.off_policy.visits import Flags, Floats, Table

_MOST_TAKEN = 0.9
_FEW_SHOWINGS = 20  # an item's rate leans towards 0 until it has had more
_FEW_SALES = 5  # and a second try leans towards being as good as the first
_SECOND_TRY = 0.3, 1.0  # its bounds
_ROUNDS = 2  # the rates and the chances with no offer depend on each other


class Lifts:
    """An offer is compared with the boards of its cell that did not show it.

    A cell is one item, with baskets of one shape, either picked by the policy or not.
    """

    def __init__(self, table: Table) -> None:
        self._table, pairs = table, table.pairs
        self._board, shapes = pairs["board"], len(table.shapes)
        self._shape = table.boards["shape"][self._board]
        self._is_shown = pairs["probability"] > 0
        self._is_open = ~(self._is_shown | pairs["is_held"])
        keys, self._offer = np.unique(pairs["item"] * shapes + self._shape, return_inverse=True)
        self._shape_of_offer = keys % shapes
        self._is_repeat = table.earlier(self._is_shown)
        self._more_repeated = table.earlier(pairs["is_pick"]).astype(int) - self._is_repeat

    def on(self, boards: Flags) -> tuple[Floats, Floats]:
        """In minor units: as it was, and had the car seen the policy's earlier picks instead.

        Only these `boards` are learned from.
        """
        is_added, exposure = self._table.pairs["is_added"], boards.astype(float)
        for _ in range(_ROUNDS):
            sales = self._over_unshown(is_added.astype(float), exposure)
            exposure = boards * self._untaken(sales, boards)
        lifts = self._over_unshown(is_added * self._worths(boards & self._table.is_blank), exposure)
        return lifts, lifts * self._second_try(sales, boards) ** self._more_repeated

    def _second_try(self, sales: Floats, boards: Flags) -> float:
        """What an offer sells to a car that has passed it over, as a share of a fresh one's."""
        counted = self._is_shown & boards[self._board]
        is_fresh = counted & ~self._is_repeat
        times = np.bincount(self._offer, is_fresh)
        rates = np.bincount(self._offer, sales * is_fresh) / times.clip(1)
        again = counted & self._is_repeat & (times[self._offer] >= _FEW_SHOWINGS)
        expected = max(rates[self._offer[again]].sum(), 0)
        return float(
            np.clip((sales[again].sum() + _FEW_SALES) / (expected + _FEW_SALES), *_SECOND_TRY)
        )

    def _untaken(self, sales: Floats, boards: Flags) -> Floats:
        """Each board's chance that none of its offers is taken, and so that a car chooses alone."""
        items, counted = self._table.pairs["item"], self._is_shown & boards[self._board]
        rates = np.bincount(items, sales * counted) / (np.bincount(items, counted) + _FEW_SHOWINGS)
        taken = np.bincount(self._board, rates[items] * self._is_shown, len(boards))
        return np.asarray(1 - taken.clip(0, _MOST_TAKEN))

    def _worths(self, blank: Flags) -> Floats:
        """Of each addition: its price, and the change in what the car will still spend."""
        table, seen = self._table, self._table.boards[blank]
        to_come = table.shapes @ np.linalg.lstsq(table.shapes[seen["shape"]], seen["to_come"])[0]
        change = to_come[table.pairs["shape"]] - to_come[self._shape]
        return np.asarray(table.pairs["extra"] + change)

    def _over_unshown(self, outcomes: Floats, exposure: Floats) -> Floats:
        table, each = self._table, exposure[self._board]
        cells, size = 2 * self._offer + table.pairs["is_pick"], 2 * len(self._shape_of_offer)
        totals = np.bincount(cells, outcomes * self._is_open * (each > 0), size)
        chances = np.bincount(cells, each * self._is_open, size)
        # At a board where an item has no row, it was not picked, shown or added.
        by_shape = np.bincount(table.boards["shape"], exposure, len(table.shapes))
        chances[::2] += by_shape[self._shape_of_offer] - np.bincount(self._offer, each)
        return np.asarray(outcomes - each * (totals / chances.clip(1))[cells])
