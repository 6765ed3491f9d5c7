"""What comes of one look at a category. All of it is assumed."""

from collections.abc import Callable, Sequence

import numpy as np

from firmware_sim.worlds.tastes import Floats

# It is given the dishes' appeals and prices, as shown and with a mean of 1 along the last axis.
# It gives each dish's pull, and the pull of ordering nothing. Together they are about 1.
Reading = Callable[[Floats, Floats], tuple[Floats, Floats]]

# For a category of this many dishes, the attention that each slot gets.
Attention = Callable[[int], Floats]


def weighing(attention: Attention, nothing: float = 0) -> Reading:
    """Guests weigh the dishes that catch their eye against each other, and against `nothing`."""

    def read(appeals: Floats, prices: Floats) -> tuple[Floats, Floats]:
        slots = attention(appeals.shape[-1])
        pulls = appeals * slots * ((1 - nothing) / slots.sum())
        return pulls, np.full(appeals.shape[:-1], float(nothing))

    return read


def giving_up(eagerness: float, patience: float) -> Reading:
    """Guests take the first dish that appeals. After each other one, some stop reading."""

    def read(appeals: Floats, prices: Floats) -> tuple[Floats, Floats]:
        above = appeals.cumsum(axis=-1) - appeals
        reached = patience ** np.arange(appeals.shape[-1]) * np.exp(-eagerness * above)
        return chances(reached * -np.expm1(-eagerness * appeals))

    return read


def chances(picks: Floats) -> tuple[Floats, Floats]:
    """The rest of the looks end in nothing."""
    return picks, 1 - picks.sum(axis=-1)


def fading(a_slot: float) -> Attention:
    return lambda dishes: np.asarray(a_slot ** np.arange(dishes))


def grid(
    columns: Sequence[float], rows: Sequence[float], a_screen: float, last_row: float
) -> Attention:
    """`rows` are in view at once. The last row gains, because scrolling comes to rest there."""

    def attention(dishes: int) -> Floats:
        row, column = np.divmod(np.arange(dishes), len(columns))
        screen, in_view = np.divmod(row, len(rows))
        resting = np.where((row == row[-1]) & (screen > 0), last_row, 1)
        return np.asarray(
            np.take(columns, column) * np.take(rows, in_view) * a_screen**screen * resting
        )

    return attention
