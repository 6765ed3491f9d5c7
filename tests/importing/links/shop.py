"""An invented shop's trade, which the stand-ins tell in their vendors' words."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/London")
CUSTOMER = "Ada Quill"


@dataclass
class Dish:
    name: str
    price: int
    category: str
    size: str = "Regular"
    options: tuple = ()  # of Group
    sku: str = ""
    is_sold_out: bool = False
    key: str = ""

    def __post_init__(self):
        self.key = self.key or f"{self.name}{self.size}".upper().replace(" ", "").ljust(24, "X")


@dataclass
class Group:
    name: str
    least: int
    most: int
    choices: dict  # prices by name
    sold_out: set = field(default_factory=set)


@dataclass
class Line:
    dish: Dish
    quantity: int
    net: int
    discount: int = 0
    is_void: bool = False

    @property
    def tax(self):
        return self.net * 7 // 100


@dataclass
class Refund:
    id: str
    at: datetime
    line: Line
    quantity: int

    @property
    def net(self):
        return self.line.net * self.quantity // self.line.quantity


@dataclass
class Sale:
    id: str
    number: int
    at: datetime
    lines: list
    changed_at: datetime
    refunds: list = field(default_factory=list)
    is_open: bool = False
    is_void: bool = False

    @property
    def sold(self):
        return [] if self.is_open or self.is_void else [n for n in self.lines if not n.is_void]


class Shop:
    def __init__(self, seed=0):
        self.rng, self.sales = random.Random(seed), []
        self.now = datetime.now(UTC).replace(microsecond=0)
        milk = Group("Milk", 1, 1, {"Whole": 0, "Oat": 45})
        extras = Group("Extras", 0, 0, {"Bacon": 150, "Egg": 99})
        self.dishes = [
            Dish("Burger", 819, "Mains", options=(extras,), sku="B-1"),
            Dish("Crème Wrap", 733, "Mains", options=(extras,)),
            Dish("Fries", 319, "Sides"),
            Dish("Latte", 347, "Drinks", options=(milk,)),
            Dish("Cola", 211, "Drinks"),
        ]

    def dish(self, name):
        return next(dish for dish in self.dishes if dish.name == name)

    def trade(self, days, a_day):
        """Up to yesterday, with discounts, voids, refunds, and tabs that are still open."""
        noon = (self.now - timedelta(days=1)).replace(hour=12, minute=0, second=0)
        for back in reversed(range(days)):
            for place in range(a_day):
                at = noon - timedelta(days=back, seconds=(a_day - place) * 131)
                sale, luck = self.sell(at, number=place + 1), self.rng.random()
                sale.is_void, sale.is_open = luck < 0.03, luck > 0.99
                if sale.lines[1:] and 0.1 < luck < 0.2:
                    sale.lines[0].is_void = True
                if 0.5 < luck < 0.56 and back:
                    self.refund(sale, at + timedelta(hours=23))
        return self

    def sell(self, at, *names, number=900):
        dishes = (
            map(self.dish, names) if names else self.rng.sample(self.dishes, self.rng.randint(1, 3))
        )
        lines = [Line(dish, 1, dish.price) if names else self._line(dish) for dish in dishes]
        self.sales.append(sale := Sale(self._id(), number, at, lines, at))
        return sale

    def refund(self, sale, at):
        sale.refunds.append(Refund(self._id(), at, sale.sold[-1], 1))
        sale.changed_at = at

    @property
    def totals(self):
        """As the till's own report has them: orders, and net sales."""
        counted = [sale for sale in self.sales if sale.sold]
        refunds = sum(refund.net for sale in counted for refund in sale.refunds)
        return len(counted), sum(line.net for sale in counted for line in sale.sold) - refunds

    def _line(self, dish):
        quantity = self.rng.choice([1, 1, 1, 2, 3])
        gross = quantity * (dish.price + 45 * bool(dish.options) * self.rng.randint(0, 1))
        discount = gross // 7 if self.rng.random() < 0.1 else 0
        return Line(dish, quantity, gross - discount, discount)

    def _id(self):
        return "".join(self.rng.choices("abcdefghJKLMNPQRSTUVWXYZ23456789", k=29))
