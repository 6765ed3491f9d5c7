"""Turning what a table asks for into priced lines."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from edge.bills.model.tickets import AskedLine, Doubt, Progress, TicketLine
from edge.core.errors import BadInput
from edge.menu.model.meals import seated
from edge.menu.model.menu import Item, Menu
from edge.menu.model.options import Picked, groups_for, require_fit
from edge.menu.model.rules import Station


@dataclass(frozen=True)
class Pricing:
    """A party pays what its menu said when it sat down, and today's price for what came since."""

    served: Menu
    current: Menu
    recent: Callable[[], Iterable[Menu]]  # others that an offline tablet may still show
    station_of: Callable[[str], Station]
    is_billed: bool

    def lines(self, asked: Iterable[AskedLine]) -> list[TicketLine]:
        return [self._line(line, f"lines[{n}].options") for n, line in enumerate(asked)]

    def _line(self, asked: AskedLine, field: str) -> TicketLine:
        parts = self._parts(asked)
        doubts = tuple(self._doubts(asked, field))
        options = tuple(map(self._picked, asked.options or ()))
        part_stations = tuple(map(self.station_of, parts))
        return TicketLine(
            asked.item,
            self._name(asked.item),
            asked.quantity,
            asked.quantity * self._price(asked, options),
            tuple((id, self._name(id)) for id in parts),
            options=options,
            note=" ".join((asked.note or "").split()) or None,
            doubts=doubts,
            stations=dict.fromkeys((self.station_of(asked.item), *part_stations), Progress.SENT),
            part_stations=part_stations,
        )

    def _parts(self, asked: AskedLine) -> tuple[str, ...]:
        """A part with one item need not be picked, but a station must make it."""
        picked = asked.choices or ()
        item = next((item for _, item in self._listings(asked.item)), None)
        fixed = _fixed_parts(item) if item and self.is_billed else []
        return (*(Counter(fixed) - Counter(picked)).elements(), *picked)

    def _price(self, asked: AskedLine, options: Sequence[Picked]) -> int:
        """An app that keeps its own tab is believed if a recent menu had its price."""
        prices = (i.price + sum(o.price for o in options) for _, i in self._listings(asked.item))
        if (listed := next(prices, None)) is None:
            return asked.price or 0
        if self.is_billed or asked.price in (None, listed):
            return listed
        return next((price for price in prices if price == asked.price), listed)

    def _doubts(self, asked: AskedLine, field: str) -> Iterator[Doubt]:
        if not any(self._listings(asked.item)):
            require_fit([], asked.options or (), field)
            yield Doubt.OFF_MENU
            return
        if not any(
            _fills(item.parts, asked.choices or ()) for _, item in self._listings(asked.item)
        ):
            yield Doubt.PARTS
        if error := self._misfit(asked, field):
            if asked.options or self.is_billed:
                raise error
            yield Doubt.OPTIONS  # the app may know nothing of options

    def _misfit(self, asked: AskedLine, field: str) -> BadInput | None:
        """Why the options fit no menu that the tablet may have shown."""
        first, picked = None, asked.choices or ()
        for menu, item in self._listings(asked.item):
            for parts in ((*picked, *_fixed_parts(item)), picked):
                try:
                    require_fit(groups_for(menu, item.id, parts), asked.options or (), field)
                except BadInput as error:
                    first = first or error
                else:
                    return None
        return first

    def _picked(self, id: str) -> Picked:
        choice = next(menu.choices[id] for menu in self._menus() if id in menu.choices)
        return Picked(id, self.current.choices.get(id, choice).name, choice.price)

    def _name(self, id: str) -> str:
        listed = self.current.items.get(id) or next((i for _, i in self._listings(id)), None)
        return listed.name if listed else id

    def _listings(self, id: str) -> Iterator[tuple[Menu, Item]]:
        return ((menu, menu.items[id]) for menu in self._menus() if id in menu.items)

    def _menus(self) -> Iterator[Menu]:
        yield from (self.served, self.current)
        yield from self.recent()


def _fixed_parts(meal: Item) -> list[str]:
    return [part[0] for part in meal.parts if len(part) == 1]


def _fills(parts: Sequence[Sequence[str]], picked: Sequence[str]) -> bool:
    """Whether each pick can have a part of its own."""
    return len(seated(parts, picked)) == len(picked)


def former_prices(served: Menu, current: Menu) -> dict[str, int]:
    """By item or choice id, where the served menu's price is not today's."""
    if served.version == current.version:
        return {}
    then, now = _prices(served), _prices(current)
    return {id: price for id, price in then.items() if now.get(id, price) != price}


def _prices(menu: Menu) -> dict[str, int]:
    items = {id: item.price for id, item in menu.items.items()}
    return items | {id: choice.price for id, choice in menu.choices.items()}
