"""How a board sways a driver. All of it is assumed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_sim.worlds.tastes import Floats

Flags = NDArray[np.bool]


class Sight(NamedTuple):
    """Some offers as they strike a driver. Each array has a value for each offer."""

    role: NDArray[np.intp]
    wanted: Floats  # the chance that it would have been ordered next anyway
    liking: Floats  # its appeal, where the mean of its role is 1
    charm: Floats  # how well it sells from a board, which no past order reveals. The mean is 1.
    extra: Floats  # what it adds to the bill, in usual mains
    has_room: Flags  # the order lacks one of its role
    is_upgrade: Flags
    is_swap: Flags  # it would take the place of an item of its role
    was_declined: Flags  # on an earlier board
    boards: int  # that the driver has seen before this one
    taken: int  # offers, so far


# The odds that each offer would be taken, if it stood alone in the first place.
Temptation = Callable[[Sight], Floats]

# From those odds, in the order of the board along the last axis, each offer's chance.
Glance = Callable[[Floats], Floats]


def comparing(places: Sequence[float]) -> Glance:
    """The offers compete, each with the weight of its place."""

    def glance(odds: Floats) -> Floats:
        weighted = odds * places[: odds.shape[-1]]
        return np.asarray(weighted / (1 + weighted.sum(axis=-1, keepdims=True)))

    return glance


def in_turn(reads_on: float) -> Glance:
    """The driver takes the first that tempts, and may look away after each."""

    def glance(odds: Floats) -> Floats:
        passed = np.cumprod(1 / (1 + odds), axis=-1)
        return np.asarray(odds * passed * reads_on ** np.arange(odds.shape[-1]))

    return glance


@dataclass(frozen=True)
class ByKind:
    """Each kind of item has its own odds, however likely it was anyway."""

    odds: tuple[float, ...]  # for each role
    liking: float = 0.3  # the power of the item's usual appeal
    no_room: float = 0.15  # times the odds
    thrift: float = 0.7  # the fall in the log odds, for the price of a usual main
    upgrade: float = 0  # the odds
    swap: float = 0

    def __call__(self, sight: Sight) -> Floats:
        odds = np.take(self.odds, sight.role) * np.where(sight.has_room, 1, self.no_room)
        odds = np.where(sight.is_upgrade, self.upgrade, np.where(sight.is_swap, self.swap, odds))
        fair = np.exp(-self.thrift * np.maximum(sight.extra, 0))
        return np.asarray(odds * fair * sight.charm * sight.liking**self.liking)


def reminded(times: float, upgrade: float = 0) -> Temptation:
    """The board only strengthens what the driver might have wanted anyway."""
    return lambda sight: sight.charm * np.where(sight.is_upgrade, upgrade, times * sight.wanted)


def tiring(fresh: Temptation, a_board: float, a_repeat: float, a_purchase: float) -> Temptation:
    """The odds fall with each board, with each offer taken, and for an offer that was declined."""

    def tempt(sight: Sight) -> Floats:
        tired = a_board**sight.boards * a_purchase**sight.taken
        return fresh(sight) * tired * np.where(sight.was_declined, a_repeat, 1)

    return tempt


def unmoved(sight: Sight) -> Floats:
    return np.zeros(len(sight.role))
