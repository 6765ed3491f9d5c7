"""The worlds on which learners may be tuned. docs/data-scientist/simulation.md describes them."""

from firmware_sim.worlds.drivers.cravings import Hunger
from firmware_sim.worlds.drivers.responses import (
    ByKind,
    comparing,
    in_turn,
    reminded,
    tiring,
    unmoved,
)
from firmware_sim.worlds.drivers.shops import Section
from firmware_sim.worlds.drivers.traffic import Temper
from firmware_sim.worlds.guests.browsers import Appetite, Manners
from firmware_sim.worlds.guests.habits import HABITS, Habit
from firmware_sim.worlds.guests.menus import MenuShape
from firmware_sim.worlds.guests.readings import fading, giving_up, grid, weighing
from firmware_sim.worlds.guests.world import World
from firmware_sim.worlds.kinds import DriverWorld, GuestWorld, browsing

FIRST_SEED = 0

# The built-in tablet at 1024 x 768 has three cards in a row, and two rows in view.
TABLET = grid(columns=(1, 1.15, 0.8), rows=(1, 0.75), a_screen=0.45, last_row=1.3)
_VARIED = MenuShape(14, (6, 14))
_TAKEAWAY = (
    Appetite(looks=5.1, sigma=0.3, doubles=0.36, feasts=0.002),
    MenuShape(27, (4, 14), 0.55, 0.205),
)
_COUNTER = (
    Appetite(looks=3, sigma=0.45, doubles=0.18, feasts=0.002),
    MenuShape(15, (4, 12), 0.4, 0.25),
)


def _steady(habit: Habit) -> GuestWorld:
    return GuestWorld(
        lambda menu, seed: World(habit, seed), has_gain=habit is not HABITS["indifferent"]
    )


def _like(appetite: Appetite, shape: MenuShape, has_budget: bool = False) -> GuestWorld:
    return browsing(Manners(weighing(TABLET), appetite, has_budget=has_budget), shape)


GUESTS = {name: _steady(habit) for name, habit in HABITS.items()} | {
    "skipping": browsing(Manners(weighing(fading(0.87), 0.4), Appetite(18)), MenuShape(), True),
    "giving-up": browsing(Manners(giving_up(0.22, 0.85), Appetite(16)), _VARIED, True),
    "grid": browsing(Manners(weighing(TABLET)), _VARIED),
    "grid-skipping": browsing(Manners(weighing(TABLET, 0.5), Appetite(15)), _VARIED, True),
    "swapping": browsing(Manners(weighing(fading(0.87)), rivals=3), MenuShape(18, (6, 12))),
    "takeaway": _like(*_TAKEAWAY),
    "counter": _like(*_COUNTER),
    "budget": _like(*_TAKEAWAY, has_budget=True),
}

BURGERS = (
    Section(
        "Burgers",
        "main",
        690,
        "Hamburger, Cheeseburger, Bacon Burger, Bean Burger, Blue Burger, Chilli Burger, "
        "Mushroom Burger, Ranch Burger",
        in_meals=5,
    ),
    Section(
        "Sandwiches",
        "main",
        640,
        "Club Sandwich, Fish Sandwich, Steak Sandwich, Hot Dog, Falafel Wrap",
    ),
    Section("Sides", "side", 270, "Fries, Onion Rings, Wedges, Slaw, Garden Salad", True, 2),
    Section(
        "Drinks", "drink", 220, "Cola, Lemonade, Iced Tea, Orange Juice, Coffee, Root Beer", True, 3
    ),
    Section("Desserts", "dessert", 310, "Sundae, Apple Pie, Brownie, Cookie, Doughnut"),
    Section("Dips", "extra", 70, "Garlic Dip, Barbecue Dip, Cheese Dip, Hot Dip"),
)
CHICKEN = (
    Section(
        "Chicken",
        "main",
        740,
        "Fillet Burger, Spicy Fillet, Wings, Tenders, Drumsticks, Nuggets, Rice Box",
        in_meals=4,
    ),
    Section("Wraps", "main", 560, "Caesar Wrap, Barbecue Wrap, Halloumi Wrap, Pepper Wrap"),
    Section("Sides", "side", 240, "Chips, Corn, Beans, Mash, Coleslaw, Biscuit", True, 3),
    Section("Cold drinks", "drink", 200, "Cola, Ginger Ale, Apple Juice, Water", True, 2),
    Section("Shakes", "drink", 380, "Vanilla Shake, Banana Shake, Mango Shake"),
    Section("Desserts", "dessert", 260, "Cheesecake, Churros, Ice Cream, Muffin"),
    Section("Sauces", "extra", 90, "Gravy, Honey Mustard, Buffalo Sauce"),
)

_LEFT_FIRST = comparing((1, 0.7, 0.5))

# Odds are for a main, a side, a drink, a dessert and an extra.
DRIVERS = {
    "thirsty": DriverWorld(Temper(ByKind((0.01, 0.04, 0.1, 0.02, 0.04)), _LEFT_FIRST), BURGERS, 1),
    "impulsive": DriverWorld(
        Temper(ByKind((0.01, 0.02, 0.02, 0.09, 0.1), liking=0), in_turn(0.6), item_sigma=0.8),
        CHICKEN,
        2,
    ),
    "reminded": DriverWorld(
        Temper(reminded(1.2), comparing((1, 0.85, 0.7)), item_sigma=0.2), BURGERS, 3
    ),
    "upgrading": DriverWorld(
        Temper(ByKind((0.01, 0.03, 0.03, 0.02, 0.03), upgrade=0.3), _LEFT_FIRST), CHICKEN, 4
    ),
    "swapping": DriverWorld(
        Temper(
            ByKind((0.03, 0.08, 0.08, 0.05, 0.05), swap=0.06, upgrade=0.04),
            _LEFT_FIRST,
            Hunger(filling=0.35),
            swaps=True,
        ),
        BURGERS,
        5,
    ),
    "tiring": DriverWorld(
        Temper(
            tiring(ByKind((0.02, 0.12, 0.1, 0.06, 0.08), upgrade=0.08), 0.6, 0.4, 0.4), in_turn(0.7)
        ),
        CHICKEN,
        6,
    ),
    "ignoring": DriverWorld(Temper(unmoved, _LEFT_FIRST), BURGERS, 7),
}
