"""What may be offered at one moment. Every sequence and suggestion passes through here last."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from edge.core.settings import Settings
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.hours import is_open
from edge.menu.model.menu import Choice, Mask, Menu, OptionGroup
from edge.menu.model.pins import NO_PINS, PinnedPositions
from edge.menu.model.rules import MenuRules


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


class Pairing(NamedTuple):
    ordered: frozenset[str]  # any one of these
    offered: tuple[str, ...]


@dataclass(frozen=True)
class Availability:
    menu: Menu
    sold_out: frozenset[str] = frozenset()
    out_of_hours: frozenset[str] = frozenset()
    closed_categories: frozenset[str] = frozenset()
    never_suggested: frozenset[str] = frozenset()
    suggested_first: tuple[str, ...] = ()
    pinned: PinnedPositions = NO_PINS
    excluded: Allergens = frozenset()  # by this guest
    sold_out_choices: frozenset[str] = frozenset()
    ended: frozenset[str] = frozenset()
    sold_out_with_category: frozenset[str] = frozenset()  # these are in `sold_out` too
    pairings: tuple[Pairing, ...] = ()  # the dishes' own, then their categories'

    @cached_property
    def obstacles(self) -> dict[str, Obstacle]:
        """The items that are not available, and why."""
        found = ((id, self.obstacle_of(id)) for id in self.menu.items)
        return {id: obstacle for id, obstacle in found if obstacle}

    @cached_property
    def withheld(self) -> frozenset[str]:
        return frozenset(self.obstacles)

    @cached_property
    def available(self) -> frozenset[str]:
        return frozenset(self.menu.items) - self.withheld

    @cached_property
    def suggestable(self) -> frozenset[str]:
        return self.available - self.never_suggested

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
        state += [(sorted(ordered), offered) for ordered, offered in self.pairings]
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    @cached_property
    def at_any_hour(self) -> "Availability":
        return replace(self, out_of_hours=frozenset(), closed_categories=frozenset())

    def obstacle_of(self, item: str) -> Obstacle | None:
        """Worked out afresh. For many items, `obstacles` is quicker."""
        own = self._own_obstacle(item)
        if own not in (None, Obstacle.ALLERGEN):
            return own
        parts = [list(map(self._own_obstacle, part)) for part in self.menu.items[item].parts]
        lost = [obstacles for obstacles in parts if all(obstacles)]
        if any(Obstacle.ALLERGEN not in obstacles for obstacles in lost):
            return Obstacle.PART
        is_unsafe = own or lost or self._is_unsafe(self.menu.allergens[item])
        return Obstacle.ALLERGEN if is_unsafe else None

    def obstacle_in(self, category: str, item: str) -> Obstacle | None:
        closed = Obstacle.HOURS if category in self.closed_categories else None
        return self.obstacles.get(item, closed)

    def choice_obstacle(self, choice: Choice) -> Obstacle | None:
        if choice.id in self.sold_out_choices:
            return Obstacle.SOLD_OUT
        return Obstacle.ALLERGEN if self._is_unsafe(choice.allergens) else None

    def to_show(self, category: str, items: Iterable[str]) -> list[str]:
        is_closed = category in self.closed_categories
        return [] if is_closed else list(filter(self.available.__contains__, items))

    def paired_with(self, basket: Sequence[str]) -> dict[str, str]:
        """What the owner offers with this basket, and for which of its items. The latest first."""
        found: dict[str, str] = {}
        for item in reversed(basket):
            for offered in self._offered_with.get(item, ()):
                found.setdefault(offered, item)
        return found

    def owners_picks(self, basket: Sequence[str], places: int) -> list[str]:
        """What comes before any learner's suggestions: the pins, then the pairings."""
        wanted = [*self.suggested_first, *self.paired_with(basket)]
        return self.to_suggest(wanted, basket, (), places) if wanted else []

    def to_suggest(
        self,
        ranking: Iterable[str],
        basket: Iterable[str],
        picked: Collection[str],
        places: int,
        variety: bool = False,
    ) -> list[str]:
        """The best items for the places left.

        None is in the basket or part of a meal there, and no two differ only by a size.
        With `variety`, no category comes twice.
        """
        keys, inside = self.menu.product_keys, self.menu.product_keys_inside
        homes, taken = self.menu.homes, {keys[item] for item in picked}
        taken.update(*(inside.get(item, ()) for item in basket))
        categories = {homes[item].id for item in picked} if variety else set()
        chosen: list[str] = []
        for item in ranking:
            if len(picked) + len(chosen) == places:
                break
            if item not in self.suggestable or keys[item] in taken:
                continue
            if variety and homes[item].id in categories:
                continue
            chosen.append(item)
            taken.add(keys[item])
            categories.add(homes[item].id)
        return chosen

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
        """Filled as groups are asked for, since many items share each."""
        return {}

    def _own_obstacle(self, item: str) -> Obstacle | None:
        if item in self.ended:
            return Obstacle.ENDED
        if item in self.sold_out or item not in self.menu.items:
            return Obstacle.SOLD_OUT
        listed = (self.menu.listings[dish].category for dish in self.menu.listings_of[item])
        if item in self.out_of_hours or self.closed_categories.issuperset(listed):
            return Obstacle.HOURS
        groups, known = self.menu.items[item].options, self._group_obstacles
        known.update({g.id: self._group_obstacle(g) for g in groups if g.id not in known})
        found = [known[group.id] for group in groups]
        return Obstacle.OPTION if Obstacle.OPTION in found else next(filter(None, found), None)

    @cached_property
    def _offered_with(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for ordered, offered in self.pairings:
            for item in ordered:
                found.setdefault(item, []).extend(offered)
        return found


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
        whole = ((id, r.sold_out) for id, r in categories if r.sold_out)
        with_category = frozenset[str]().union(*(menu.under(id) - mark.but for id, mark in whole))
        return self._shared(
            sold_out=with_category.union(*(menu.with_sizes(id) - mark.but for id, mark in marks)),
            sold_out_with_category=with_category,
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
            pairings=self._pairings,
        )

    @cached_property
    def _pairings(self) -> tuple[Pairing, ...]:
        menu, rules = self.menu, self.rules
        sections = (menu.with_sizes, rules.items), (menu.under, rules.categories)
        return tuple(
            Pairing(frozenset(covered_by(id)), own.pairings)
            for covered_by, section in sections
            for id, own in section.items()
            if own.pairings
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
