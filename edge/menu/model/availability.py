"""What may be offered at one moment. Every sequence and suggestion passes through here last."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from edge.core.settings import Settings
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.hours import is_open
from edge.menu.model.menu import Choice, Item, Mask, Menu, OptionGroup, Ranking
from edge.menu.model.rules import MenuRules


@dataclass(frozen=True)
class PinnedPositions:
    """Dishes whose places the owner has decided: pins, and categories kept in the owner's order."""

    pins: tuple[tuple[int, int], ...] = ()  # a position from 1 and an index in `listings`, rising
    fixed: frozenset[int] = frozenset()  # category numbers

    def mask(self, menu: Menu) -> Mask:
        held = np.isin(menu.category_numbers, list(self.fixed))
        held[[dish for _, dish in self.pins]] = True
        return held

    def free_places(self, span: slice, on_sale: Mask) -> NDArray[np.intp]:
        """Of the places that a category's dishes on sale fill, those that no pin takes."""
        places = np.arange(on_sale[span].sum())
        return np.delete(places, list(self._pinned_places(span, on_sale)))

    def applied(self, menu: Menu, ranking: Ranking, on_sale: Mask) -> Ranking:
        """Positions count the dishes on sale. A sold-out pin keeps its place, to come back to."""
        if not self.pins and not self.fixed:
            return ranking
        ranking, counted = ranking.copy(), on_sale.copy()
        counted[[dish for _, dish in self.pins]] = True
        for number, span in enumerate(menu.spans):
            if number in self.fixed:
                ranking[span] = menu.owners_ranking[span]
            if pinned := self._pinned_places(span, counted):
                ranking[span] = _with_pins(ranking[span].tolist(), pinned, counted)
        return ranking

    def _pinned_places(self, span: slice, on_sale: Mask) -> dict[int, int]:
        """Each pin's place from 0, and its dish. Pins that want one place stand side by side."""
        pins = [pin for pin in self.pins if span.start <= pin[1] < span.stop and on_sale[pin[1]]]
        room, places, place = int(on_sale[span].sum()) - len(pins), {}, -1
        for earlier, (position, dish) in enumerate(pins):
            place = min(max(position - 1, place + 1), room + earlier)
            places[place] = dish
        return places


def _with_pins(dishes: list[int], pinned: dict[int, int], counted: Mask) -> list[int]:
    taken, order, place = set(pinned.values()), list[int](), 0
    free = (dish for dish in dishes if dish not in taken)
    while len(order) < len(dishes):
        order.append(pinned[place] if place in pinned else next(free))
        place += bool(counted[order[-1]])
    return order


class Obstacle(StrEnum):
    """Why an item is off. `part`: a meal lacks a part. `allergen`: `exclude` rules it out.
    `option`: a required group has too few choices left. `ended`: a special is past its last day.
    """

    SOLD_OUT = "sold_out"
    HOURS = "hours"
    PART = "part"  # of a meal, with nothing to choose in its place
    ALLERGEN = "allergen"
    OPTION = "option"
    ENDED = "ended"


@dataclass(frozen=True)
class Availability:
    menu: Menu
    sold_out: frozenset[str] = frozenset()
    out_of_hours: frozenset[str] = frozenset()
    closed_categories: frozenset[str] = frozenset()
    never_suggested: frozenset[str] = frozenset()
    suggested_first: tuple[str, ...] = ()
    pinned: PinnedPositions = PinnedPositions()
    excluded: Allergens = frozenset()  # by this guest
    sold_out_choices: frozenset[str] = frozenset()
    ended: frozenset[str] = frozenset()

    @cached_property
    def obstacles(self) -> dict[str, Obstacle]:
        """The items that are not available, and why."""
        found = ((id, self._obstacle(item)) for id, item in self.menu.items.items())
        return {id: obstacle for id, obstacle in found if obstacle}

    @cached_property
    def withheld(self) -> frozenset[str]:
        return frozenset(self.obstacles)

    @cached_property
    def available(self) -> frozenset[str]:
        return frozenset(self.menu.items) - self.withheld

    @cached_property
    def on_sale(self) -> Mask:
        """For each of the menu's dishes."""
        return np.array([self.obstacle_in(*dish) is None for dish in self.menu.listings], bool)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the rules could let something else through."""
        sets = self.available, self.closed_categories, self.never_suggested, self.excluded
        state = [*map(sorted, sets), list(self.obstacles.items()), self.suggested_first]
        state.append(sorted(self.sold_out_choices))
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    def obstacle_in(self, category: str, item: str) -> Obstacle | None:
        closed = Obstacle.HOURS if category in self.closed_categories else None
        return self.obstacles.get(item, closed)

    def choice_obstacle(self, choice: Choice) -> Obstacle | None:
        if choice.id in self.sold_out_choices:
            return Obstacle.SOLD_OUT
        return Obstacle.ALLERGEN if self._is_unsafe(choice.allergens) else None

    def to_show(self, category: str, items: Iterable[str]) -> list[str]:
        available = frozenset() if category in self.closed_categories else self.available
        return [item for item in items if item in available]

    def to_suggest(
        self,
        ranking: Iterable[str],
        basket: Iterable[str],
        picked: Collection[str],
        places: int,
        variety: bool = False,
    ) -> list[str]:
        """The best items for the places left.

        None is in the basket or part of a meal there, and no two are sizes of one product.
        With `variety`, no category comes twice.
        """
        keys, inside = self.menu.product_keys, self.menu.product_keys_inside
        taken = {keys[item] for item in picked}
        taken.update(*(inside.get(item, ()) for item in basket))
        categories = {self._categories[item] for item in picked} if variety else set()
        chosen: list[str] = []
        for item in ranking:
            if len(picked) + len(chosen) == places:
                break
            if item not in self._suggestable or keys[item] in taken:
                continue
            if variety and self._categories[item] in categories:
                continue
            chosen.append(item)
            taken.add(keys[item])
            categories.add(self._categories[item])
        return chosen

    def _obstacle(self, item: Item) -> Obstacle | None:
        if own := self._own_obstacle(item.id):
            return own
        if any(all(map(self._own_obstacle, part)) for part in item.parts):
            return Obstacle.PART
        return Obstacle.ALLERGEN if self._is_unsafe(self.menu.allergens[item.id]) else None

    def _is_unsafe(self, contained: Collection[Allergen] | None) -> bool:
        return bool(self.excluded) and (
            contained is None or not self.excluded.isdisjoint(contained)
        )

    def _group_obstacle(self, group: OptionGroup) -> Obstacle | None:
        obstacles = list(map(self.choice_obstacle, group.choices))
        if obstacles.count(None) >= group.min:
            return None
        in_stock = len(obstacles) - obstacles.count(Obstacle.SOLD_OUT)
        return Obstacle.ALLERGEN if in_stock >= group.min else Obstacle.OPTION

    @cached_property
    def _group_obstacles(self) -> dict[str, Obstacle | None]:
        return {id: self._group_obstacle(group) for id, group in self.menu.groups.items()}

    def _own_obstacle(self, item: str) -> Obstacle | None:
        if item in self.ended:
            return Obstacle.ENDED
        if item in self.sold_out or item not in self.menu.items:
            return Obstacle.SOLD_OUT
        listed = (self.menu.listings[dish].category for dish in self.menu.listings_of[item])
        if item in self.out_of_hours or self.closed_categories.issuperset(listed):
            return Obstacle.HOURS
        of_groups = (self._group_obstacles[group.id] for group in self.menu.items[item].options)
        return next(filter(None, of_groups), None)

    @cached_property
    def _suggestable(self) -> frozenset[str]:
        return self.available - self.never_suggested

    @cached_property
    def _categories(self) -> dict[str, str]:
        return {dish.item: dish.category for dish in reversed(self.menu.listings)}


class AvailabilityCache:
    def __init__(self, menu: Menu, rules: MenuRules, settings: Settings) -> None:
        self.menu, self.rules, self.settings = menu, rules, settings
        self._in_minute = lru_cache(maxsize=32)(self._work_out)
        # Minutes with the same rules in force share one `Availability`, and all that it has cached.
        self._shared = lru_cache(maxsize=32)(partial(Availability, menu))

    def at(
        self, moment: datetime, excluded: Allergens = frozenset(), passed: datetime | None = None
    ) -> Availability:
        """Hours go by `moment`. Marks and pins run out by `passed`, a time that has surely come."""
        minute = int(moment.timestamp()) // 60
        passed_minute = int(passed.timestamp()) // 60 if passed else minute
        return self._in_minute(minute, passed_minute, excluded)

    def _work_out(self, minute: int, passed: int, excluded: Allergens) -> Availability:
        menu, settings = self.menu, self.settings
        local = datetime.fromtimestamp(minute * 60, settings.zone)
        today = settings.business_day(datetime.fromtimestamp(passed * 60, UTC))
        rules = self.rules.in_force(today, settings)
        items, categories = rules.items.items(), rules.categories.items()
        marks = ((id, r.sold_out) for id, r in items if r.sold_out)
        pins = sorted((r.pin.position, id, r.pin.suggest) for id, r in items if r.pin)
        quiet = {id for id, r in categories if r.never_suggest}
        return self._shared(
            sold_out=frozenset().union(*(menu.with_sizes(id) - mark.but for id, mark in marks)),
            out_of_hours=self._with_sizes(id for id, r in items if not is_open(r.hours, local)),
            closed_categories=frozenset(id for id, r in categories if not is_open(r.hours, local)),
            never_suggested=self._with_sizes(id for id, r in items if r.never_suggest).union(
                dish.item for dish in menu.listings if dish.category in quiet
            ),
            suggested_first=tuple(id for _, id, suggest in pins if suggest),
            pinned=self._pinned(rules),
            excluded=excluded,
            sold_out_choices=frozenset(rules.choices),
            ended=frozenset(i.id for i in menu.items.values() if i.last_day and i.last_day < today),
        )

    def _with_sizes(self, items: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*map(self.menu.with_sizes, items))

    def _pinned(self, rules: MenuRules) -> PinnedPositions:
        pins = (
            (own.pin.position, dish)
            for id, own in rules.items.items()
            if own.pin
            for dish in self.menu.listings_of.get(id, ())
        )
        fixed = {id for id, own in rules.categories.items() if own.fixed}
        numbers = (n for n, category in enumerate(self.menu.categories) if category.id in fixed)
        return PinnedPositions(tuple(sorted(pins)), frozenset(numbers))
