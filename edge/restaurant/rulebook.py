"""The house rules, laid over today's menu, give the rules for any moment."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache, partial

from edge.restaurant.allergens import Allergens
from edge.restaurant.holds import Holds
from edge.restaurant.hours import is_open
from edge.restaurant.house_rules import HouseRules
from edge.restaurant.menu import Menu
from edge.restaurant.rules import Rules
from edge.restaurant.settings import Settings


class Rulebook:
    def __init__(self, menu: Menu, house: HouseRules, settings: Settings) -> None:
        self.menu, self.house, self.settings = menu, house, settings
        self._in_minute = lru_cache(maxsize=32)(self._work_out)
        # Minutes in which the same holds share one `Rules`, and so all that it has worked out.
        self._rules = lru_cache(maxsize=32)(partial(Rules, menu))

    def at(
        self, moment: datetime, excluded: Allergens = frozenset(), passed: datetime | None = None
    ) -> Rules:
        """Hours go by `moment`. Marks and pins run out by `passed`, a time that has surely come."""
        minute = int(moment.timestamp()) // 60
        return self._in_minute(
            minute, int(passed.timestamp()) // 60 if passed else minute, excluded
        )

    def _work_out(self, minute: int, passed: int, excluded: Allergens) -> Rules:
        menu, settings = self.menu, self.settings
        local = datetime.fromtimestamp(minute * 60, settings.zone)
        today = settings.business_day(datetime.fromtimestamp(passed * 60, UTC))
        house = self.house.in_force(today, settings)
        items, categories = house.items.items(), house.categories.items()
        marks = ((id, rules.sold_out) for id, rules in items if rules.sold_out)
        pins = sorted((r.pin.position, id, r.pin.suggest) for id, r in items if r.pin)
        quiet = {id for id, rules in categories if rules.never_suggest}
        return self._rules(
            sold_out=frozenset().union(*(menu.with_sizes(id) - mark.but for id, mark in marks)),
            out_of_hours=self._out_of_hours(house, local),
            closed_categories=frozenset(id for id, r in categories if not is_open(r.hours, local)),
            never_suggested=self._with_sizes(id for id, r in items if r.never_suggest).union(
                dish.item for dish in menu.dishes if dish.category in quiet
            ),
            suggested_first=tuple(id for _, id, suggest in pins if suggest),
            holds=self._holds(house),
            excluded=excluded,
        )

    def _out_of_hours(self, house: HouseRules, local: datetime) -> frozenset[str]:
        timed = house.items.items()
        return self._with_sizes(id for id, rules in timed if not is_open(rules.hours, local))

    def _with_sizes(self, items: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*map(self.menu.with_sizes, items))

    def _holds(self, house: HouseRules) -> Holds:
        pins = (
            (rules.pin.position, dish)
            for id, rules in house.items.items()
            if rules.pin
            for dish in self.menu.listings.get(id, ())
        )
        fixed = {id for id, rules in house.categories.items() if rules.fixed}
        numbers = (n for n, category in enumerate(self.menu.categories) if category.id in fixed)
        return Holds(tuple(sorted(pins)), frozenset(numbers))
