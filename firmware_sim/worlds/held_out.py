"""Worlds that are kept out of all tuning. Whoever works on a learner should not read this file."""

from collections.abc import Sequence

import numpy as np

from firmware_sim.worlds.drivers.cravings import Hunger
from firmware_sim.worlds.drivers.responses import (
    Glance,
    Sight,
    Temptation,
    comparing,
    in_turn,
    tiring,
    unmoved,
)
from firmware_sim.worlds.drivers.shops import Section
from firmware_sim.worlds.drivers.traffic import Temper
from firmware_sim.worlds.guests.browsers import Appetite, Manners
from firmware_sim.worlds.guests.menus import MenuShape
from firmware_sim.worlds.guests.readings import Attention, Reading, chances, grid, weighing
from firmware_sim.worlds.kinds import DriverWorld, browsing
from firmware_sim.worlds.tastes import Floats

FIRST_SEED = 1000


def _screenfuls(in_view: int, scrolls_on: float, nothing: float) -> Reading:
    """Guests scroll a whole screen or stop, and then choose among all that they have seen."""

    def read(appeals: Floats, prices: Floats) -> tuple[Floats, Floats]:
        screens = np.arange(appeals.shape[-1]) // in_view
        picks = np.zeros(appeals.shape)
        for last in range(screens[-1] + 1):
            stops = scrolls_on**last * (1 - scrolls_on * (last < screens[-1]))
            seen = appeals * (screens <= last)
            picks += stops * seen / (nothing + seen.sum(axis=-1, keepdims=True))
        return chances(picks)

    return read


def _noticing(attention: Attention, keenness: float, thrift: float) -> Reading:
    """Each dish that is noticed may tempt, a dear one less. Of those that do, one is ordered."""

    def read(appeals: Floats, prices: Floats) -> tuple[Floats, Floats]:
        wanted = -np.expm1(-keenness * appeals * prices**-thrift)
        rates = -np.log1p(-attention(appeals.shape[-1]) * wanted)
        total = rates.sum(axis=-1, keepdims=True)
        return chances(-np.expm1(-total) * rates / total)

    return read


def _either(*readings: Reading) -> Reading:
    """Equal shares of the guests read in each way."""

    def read(appeals: Floats, prices: Floats) -> tuple[Floats, Floats]:
        pulls, nothings = zip(*(reading(appeals, prices) for reading in readings), strict=True)
        return np.mean(pulls, axis=0), np.mean(nothings, axis=0)

    return read


_WIDE = grid(columns=(0.95, 0.85, 0.65, 0.5), rows=(1, 0.65), a_screen=0.4, last_row=1.2)
_PHONE = grid(columns=(1, 0.8), rows=(1, 0.9), a_screen=0.55, last_row=1.4)

GUESTS = {
    "screenfuls": browsing(
        Manners(_screenfuls(4, 0.55, 3.5), Appetite(16, 0.3, 0.1)),
        MenuShape(16, (6, 15), 0.5, 0.22),
        True,
    ),
    "noticing": browsing(
        Manners(_noticing(_WIDE, 0.2, 0.5), Appetite(14, 0.35, 0.15)),
        MenuShape(22, (5, 13), 0.45, 0.28),
        True,
    ),
    "two-screens": browsing(
        Manners(
            _either(weighing(_PHONE, 0.35), weighing(_WIDE, 0.25)), Appetite(12, 0.3, 0.1), rivals=2
        ),
        MenuShape(12, (7, 16), 0.35, 0.25),
        True,
    ),
    "phones": browsing(
        Manners(weighing(_PHONE), Appetite(8, 0.35, 0.2, 0.002)), MenuShape(20, (5, 12), 0.5, 0.3)
    ),
    "phones-budget": browsing(
        Manners(weighing(_PHONE), Appetite(6, 0.4, 0.1), rivals=2, has_budget=True),
        MenuShape(16, (5, 12), 0.4, 0.3),
    ),
}


def _whim_and_wish(whims: Sequence[float], wish: float, upgrade: float) -> Temptation:
    """Part of the odds is a whim for that kind of item, and part follows what was wanted."""

    def tempt(sight: Sight) -> Floats:
        whim = np.take(whims, sight.role) * np.where(sight.has_room, 1, 0.25)
        return sight.charm * np.where(sight.is_upgrade, upgrade, whim + wish * sight.wanted)

    return tempt


def _small_change(odds: Sequence[float], limit: float, upgrade: float, swap: float) -> Temptation:
    """Drivers say yes to what costs little, and seldom to what costs more than `limit` mains."""

    def tempt(sight: Sight) -> Floats:
        plain = np.take(odds, sight.role) * np.where(sight.has_room, 1, 0.1)
        kind = np.where(sight.is_upgrade, upgrade, np.where(sight.is_swap, swap, plain))
        affordable = 1 / (1 + (np.maximum(sight.extra, 0) / limit) ** 3)
        return np.asarray(kind * affordable * sight.charm * 2 * sight.liking / (1 + sight.liking))

    return tempt


def _one_place(places: Sequence[float]) -> Glance:
    """The driver's eye falls on one place, and the others go unseen."""
    return lambda odds: np.asarray(odds / (1 + odds) * places[: odds.shape[-1]])


_TACOS = (
    Section(
        "Tacos",
        "main",
        480,
        "Carnitas Taco, Fish Taco, Pastor Taco, Bean Taco, Shrimp Taco, Barbacoa Taco",
        in_meals=3,
    ),
    Section(
        "Burritos",
        "main",
        790,
        "Steak Burrito, Veggie Burrito, Chicken Burrito, Quesadilla, Tostada",
        in_meals=3,
    ),
    Section("Sides", "side", 290, "Nachos, Rice, Black Beans, Street Corn", True, 2),
    Section(
        "Drinks", "drink", 250, "Horchata, Lime Soda, Hibiscus Tea, Cola, Tamarind Soda", True, 3
    ),
    Section("Sweets", "dessert", 280, "Churros, Flan, Paleta"),
    Section("Extras", "extra", 120, "Guacamole, Queso, Salsa, Jalapenos, Sour Cream"),
)
_BAKERY = (
    Section(
        "Rolls",
        "main",
        520,
        "Egg Roll, Ham Baguette, Tuna Melt, Salmon Bagel, Pesto Panini, Sausage Roll, Hummus Wrap",
        in_meals=4,
    ),
    Section("Snacks", "side", 190, "Crisps, Hash Brown, Fruit Pot, Yoghurt", in_meals=3),
    Section("Hot drinks", "drink", 310, "Latte, Americano, Mocha, Tea, Cocoa, Chai", True, 2),
    Section("Cold drinks", "drink", 270, "Smoothie, Iced Coffee, Juice", True),
    Section(
        "Cakes",
        "dessert",
        290,
        "Croissant, Cinnamon Bun, Flapjack, Carrot Cake, Scone, Eclair, Shortbread",
    ),
)
_NOODLES = (
    Section(
        "Noodles", "main", 880, "Pad Thai, Ramen, Chow Mein, Udon, Laksa, Yakisoba", in_meals=2
    ),
    Section(
        "Bowls",
        "main",
        820,
        "Katsu Curry, Teriyaki Bowl, Tofu Bowl, Fried Rice, Poke, Bibimbap",
        in_meals=2,
    ),
    Section(
        "Starters",
        "side",
        390,
        "Gyoza, Spring Rolls, Edamame, Bao, Miso Soup, Prawn Toast, Kimchi",
        in_meals=3,
    ),
    Section(
        "Drinks", "drink", 260, "Green Tea, Bubble Tea, Lychee Soda, Cola, Coconut Water", True, 2
    ),
    Section("Desserts", "dessert", 340, "Mochi, Mango Pudding, Banana Fritter, Sesame Balls"),
    Section("Toppings", "extra", 100, "Chilli Oil, Fried Egg, Prawn Crackers"),
)

DRIVERS = {
    "whims": DriverWorld(
        Temper(
            _whim_and_wish((0.005, 0.02, 0.03, 0.05, 0.05), 0.3, 0),
            comparing((0.8, 1, 0.55)),
            Hunger(0.6, 0.7, 0.8, 0.1, 0.35),
            item_sigma=0.4,
        ),
        _TACOS,
        101,
    ),
    "small-change": DriverWorld(
        Temper(
            _small_change((0.05, 0.3, 0.25, 0.18, 0.3), 0.6, 0.35, 0),
            _one_place((0.5, 0.3, 0.2)),
            Hunger(0.35, 0.8, 0.6, 0.12, 0.25),
        ),
        _NOODLES,
        102,
    ),
    "commuters": DriverWorld(
        Temper(
            tiring(_whim_and_wish((0.02, 0.04, 0.1, 0.1, 0), 0.15, 0.15), 0.75, 0.6, 0.3),
            in_turn(0.55),
            Hunger(0.25, 0.4, 1.6, 0.4, 0),
            item_sigma=0.6,
        ),
        _BAKERY,
        103,
    ),
    "second-thoughts": DriverWorld(
        Temper(
            _small_change((0.04, 0.14, 0.07, 0.07, 0.07), 1, 0.06, 0.05),
            in_turn(0.8),
            Hunger(0.5, 0.9, 1.1, 0.25, 0.15, filling=0.5),
            swaps=True,
            role_sigma=0.4,
        ),
        _TACOS,
        104,
    ),
    "eyes-ahead": DriverWorld(
        Temper(unmoved, in_turn(1), Hunger(0.3, 0.6, 0.7, 0.1, 0.3)), _NOODLES, 105
    ),
}
