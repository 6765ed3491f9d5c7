"""What is off the board now and over the next days, so that it keeps to the hours by itself."""

from collections.abc import Collection, Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.menu.model.availability import Availability, AvailabilityCache, Obstacle
from edge.menu.model.hours import turning_times

_DAYS = 4  # with today, so at least three whole days
_MOST_CHANGES = 60


class BoardSpell(Struct):
    """What is off the board from one moment until the next spell."""

    since: Annotated[datetime, doc("When it begins.")]
    closed: Annotated[dict[str, list[str]], doc("By category, items that are out of hours.")]
    sold_out: Annotated[list[str], doc("Items that are in their hours, but cannot be had.")]


def outlook(
    cache: AvailabilityCache, current: Availability, now: datetime, categories: Collection[str]
) -> list[BoardSpell]:
    own = AvailabilityCache(cache.menu, cache.rules, cache.settings)  # spares the guests' one
    spells = [_spell(now, current, categories)]
    for moment in islice(_turning_points(cache, now), _MOST_CHANGES):
        spell, last = _spell(moment, own.at(moment), categories), spells[-1]
        if (spell.closed, spell.sold_out) != (last.closed, last.sold_out):
            spells.append(spell)
    return spells


def _turning_points(cache: AvailabilityCache, now: datetime) -> Iterator[datetime]:
    settings, rules = cache.settings, cache.rules
    hours = {own.hours for group in (rules.items, rules.categories) for own in group.values()}
    times = {(settings.day_starts_hour, 0)}.union(*map(turning_times, hours))
    days = (settings.to_local(now).date() + timedelta(days=n) for n in range(_DAYS))
    local = (datetime.combine(day, time(*at)) for day in days for at in times)
    return (moment for moment in sorted(map(settings.to_utc, local)) if moment > now)


def _spell(since: datetime, availability: Availability, categories: Collection[str]) -> BoardSpell:
    closed: dict[str, list[str]] = {}
    sold_out: dict[str, None] = {}
    for category, item in availability.menu.listings:
        if category not in categories or not availability.obstacle_in(category, item):
            continue
        if _is_closed(availability, category, item):
            closed.setdefault(category, []).append(item)
        else:
            sold_out[item] = None
    return BoardSpell(since, closed, list(sold_out))


def _is_closed(availability: Availability, category: str, item: str) -> bool:
    """Whether it would be off even with nothing sold out."""
    if category in availability.closed_categories or item in availability.out_of_hours:
        return True
    lacks_part = availability.obstacles[item] is Obstacle.PART
    return item in availability.ended or (
        lacks_part and not availability.at_any_hour.obstacle_of(item)
    )
