"""Stocks of tabs, invented or real, from which a simulated trial draws its sessions."""

import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.dining_room import DAY, as_shown
from benchmarks.menus import menu_of
from benchmarks.suggestions import SETS
from edge.db import Db
from edge.experiments.model.forecast import MIX
from edge.experiments.model.mix import Lines, Picks
from edge.experiments.model.outcomes import Numbers, Outcomes, Values
from edge.experiments.model.targets import Target
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.sales.model.records import Line
from edge.sales.sql import orders
from firmware_sim.worlds.kinds import GuestWorld

_PARTIES = 2_500  # invented, for each order of the menu
REAL = {"london": "takeaway-london/menu.csv", "toast": None}  # the menu, if the orders have none


class Tab(NamedTuple):
    lines: tuple[Line, ...]
    covers: int = 0
    daypart: int = 0


@dataclass(frozen=True)
class Stock:
    """`tabs` has the control's, and then as many from guests who choose dearer dishes."""

    menu: Menu
    tabs: list[Tab]

    @property
    def half(self) -> int:
        return len(self.tabs) // 2

    @cached_property
    def totals(self) -> Values:
        return np.array([sum(line.amount for line in tab.lines) for tab in self.tabs], float)

    def draw(self, dice: np.random.Generator, dearer: Values) -> Numbers:
        """For each session, a tab. `dearer` is its chance of one from the second half."""
        second = dice.random(len(dearer)) < dearer
        return np.asarray(dice.integers(self.half, size=len(dearer)) + self.half * second)

    def outcomes(self, drawn: Numbers, arms: np.ndarray, a_day: int) -> Outcomes:
        none, days = np.zeros(len(drawn), bool), np.arange(len(drawn)) // a_day
        covers, dayparts = self._kinds[:, drawn]
        tabs = {Target.TAB_VALUE: self.totals[drawn]}
        return Outcomes(arms, none, days, dayparts, covers, none, tabs)

    def lines(self, drawn: Numbers) -> Lines:
        found = [(row, *line[:3]) for row, n in enumerate(drawn) for line in self.tabs[n].lines]
        return Lines(slice(0, len(drawn)), *zip(*found, strict=True))

    def picks(self, outcomes: Outcomes, lines: Lines) -> Picks:
        return Picks.of(outcomes, [lines], [self.menu], Target.TAB_VALUE)

    def true_mix(self, dearer: float) -> float:
        """As a share of the control's tab, and worked out apart from the verdict's code.

        It is what the control's picks in each category would gain at the arm's mean price there.
        """
        control, others = self._by_category
        arm = (1 - dearer) * control + dearer * others
        gains = control[0] * arm[1] / arm[0].clip(1e-9) - control[1]
        return float(gains.sum() / control[1].sum())

    def dearer_for(self, mix: float) -> float:
        """The share of dearer tabs that gives this true mix, or 1 if even that falls short."""
        shares = np.linspace(0, 1, 101)
        return float(np.interp(mix, list(map(self.true_mix, shares)), shares))

    @cached_property
    def _kinds(self) -> Numbers:
        return np.array([tab[1:] for tab in self.tabs]).T

    @cached_property
    def _by_category(self) -> Values:
        """(half, portions or money, category)"""
        sold = (_category(self.menu, line) for tab in self.tabs for line in tab.lines)
        numbers = {category: n for n, category in enumerate(dict.fromkeys(sold))}
        sums = np.zeros((2, 2, len(numbers)))
        for number, tab in enumerate(self.tabs):
            for line in tab.lines:
                category = numbers[_category(self.menu, line)]
                sums[number // self.half, :, category] += line.quantity, line.amount
        return sums


def invented(world: GuestWorld, seed: int, may_swap: bool = False) -> Stock:
    """Its dearer tabs are from guests who saw the order that earns most.

    With `may_swap`, guests whom that hardly moves get dearer dishes as real orders do.
    """
    categories, dice = world.shape.invent(seed), random.Random(seed)
    menu, guests = menu_of(categories), world.guests(categories, seed)
    prices = {id: item.price for id, item in menu.items.items()}
    owners = as_shown(menu, menu.owners_ranking)

    def tabs(order: list[list[str]]) -> Iterable[Tab]:
        for number in range(_PARTIES):
            party = guests.party(order, meal := DAY[number % len(DAY)], dice)
            lines = (Line(id, n, n * prices[id]) for id, n in Counter(party.items).items())
            yield Tab(tuple(lines), party.covers, int(meal == "dinner"))

    usual = list(tabs(owners))
    stock = Stock(menu, [*usual, *tabs(guests.best_order(owners, "dinner", prices, 0))])
    return _swapped(menu, usual) if may_swap and stock.true_mix(1) < MIX.typical else stock


def real(folder: Path, name: str) -> Stock:
    return _swapped(*_imported(folder, name))


def _swapped(menu: Menu, tabs: list[Tab]) -> Stock:
    """In its dearer tabs, each dish is the dearer of itself and another sold in its category."""
    dice, sold = random.Random(0), defaultdict[str, list[Line]](list)
    for line in (line for tab in tabs for line in tab.lines):
        sold[_category(menu, line)].append(line)
    price = {id: item.price for id, item in menu.items.items()}

    def dearer(line: Line) -> Line:
        other = dice.choice(sold[_category(menu, line)])
        is_dearer = other.item != line.item and price[other.item] > price[line.item]
        swapped = Line(other.item, line.quantity, line.quantity * other.unit_price)
        return swapped if is_dearer else line

    return Stock(menu, [*tabs, *(t._replace(lines=tuple(map(dearer, t.lines))) for t in tabs)])


def _category(menu: Menu, line: Line) -> str:
    """What the menu does not list is on its own."""
    return menu.homes[line.item].id if line.item in menu.homes else f"only {line.item}"


def _imported(folder: Path, name: str) -> tuple[Menu, list[Tab]]:
    found = SETS[name]
    commands: list[list[str | Path]] = [
        ["init", "--currency", found.currency, "--timezone", found.timezone],
        *([["menu", "import", folder / menu]] if (menu := REAL[name]) else []),
        ["orders", "import", folder / found.file],
    ]
    with tempfile.TemporaryDirectory() as data:
        for command in commands:
            arguments = [sys.executable, "-m", "edge", *command, "--data", data]
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
        with Db(Path(data)) as db, db.read() as tx:
            sales = (o for o in orders.between(tx, None, None) if not (o.abandoned or o.is_refund))
            return menus.current(tx), [Tab(order.lines) for order in sales if order.lines]
