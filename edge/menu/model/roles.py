"""Proposes each category's role, until the owner confirms one.

A heading that states a role settles it. Otherwise the words of the heading and of its dishes vote.
Prices and sales tell a main from a side, and decide alone where no word is known. They never make
a category a drink, since that would send food to the bar.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from statistics import median, median_high
from typing import NamedTuple

from edge.core.wording import Notice, notice
from edge.menu.model import role_words
from edge.menu.model.menu import Category, Menu
from edge.menu.model.menu import CategoryRole as Role

_HEADING_VOTE = 0.6  # all of its dishes together have 1
_ENOUGH_VOTES = 0.35
_MIXED = 1 / 3, 3 / 4  # the drinks' share of the votes
# Of a usual main's price. Between the first two, sales decide if there are enough.
_SURELY_MAIN, _SURELY_SIDE, _MAIN, _EXTRA = 0.8, 0.45, 0.62, 0.15
_ENOUGH_SALES = 30
_TELLING_RATE = 0.15  # where hardly anything is bought alone, the differences are noise


class Proposal(NamedTuple):
    role: Role
    reason: Notice


class _Bought(NamedTuple):
    """How many sales had a category, and how many of those had no other food."""

    times: int
    alone: int


def role_of(menu: Menu, category: Category) -> Role:
    """The confirmed role, or else what names and prices suggest. Cheap for the latest menu."""
    global _latest
    if category.role:
        return category.role
    if (latest := _latest) is None or latest[0] is not menu:
        _latest = latest = menu, propose(menu)
    return latest[1][category.id].role


_latest: tuple[Menu, dict[str, Proposal]] | None = None  # hashing a menu costs more than proposing


def propose(menu: Menu, sales: Iterable[Collection[str]] = ()) -> dict[str, Proposal]:
    """By category id, confirmed or not. Each of `sales` is the items of one order or table."""
    stated = {c.id: _by_heading(c) for c in menu.categories}
    named = {c.id: stated[c.id] or _by_votes(c) for c in menu.categories}
    known = {c.id: c.role or (p.role if (p := named[c.id]) else None) for c in menu.categories}
    food = [c for c in menu.categories if known[c.id] not in (Role.DRINK, Role.OTHER)]
    usual = _usual_main_price([c for c in food if known[c.id] is Role.MAIN], food)
    bought = _bought(food, sales)

    def proposal(category: Category) -> Proposal:
        by_name, price = named[category.id], _price(category)
        share = price / usual if price and usual else None
        if by_name and (stated[category.id] or not _is_at_odds(by_name.role, share)):
            return by_name
        return _by_sales(category, share, bought) or _by_price(share)

    return {category.id: proposal(category) for category in menu.categories}


def _headings(category: Category) -> list[str]:
    return [category.name, *(t.name for t in category.translations if t.name)]


def _by_heading(category: Category) -> Proposal | None:
    stated = next(filter(None, map(role_words.stated_by, _headings(category))), [])
    if len(stated) != 1:
        return None
    return Proposal(stated[0], notice("role_stated", "Its name says so."))


def _by_votes(category: Category) -> Proposal | None:
    hints = [(item.name, _hint(item.name, bool(item.parts))) for item in category.items]
    votes = {role: n / len(hints) for role, n in Counter(r for _, r in hints if r).items()}
    if heading := next(filter(None, map(role_words.hinted_by, _headings(category))), None):
        votes[heading] = votes.get(heading, 0) + _HEADING_VOTE
    if (total := sum(votes.values())) < _ENOUGH_VOTES:
        return None
    if _MIXED[0] <= votes.get(Role.DRINK, 0) / total < _MIXED[1]:
        return Proposal(Role.OTHER, notice("role_mixed", "It has both food and drinks."))
    if votes[role := max(votes, key=votes.__getitem__)] < _ENOUGH_VOTES:
        return None
    if role is heading:
        return Proposal(role, notice("role_hinted", "Its name suggests it."))
    dish = next(name for name, hint in hints if hint is role)
    return Proposal(role, notice("role_of_dishes", "It has dishes such as {dish}.", dish=dish))


def _hint(name: str, is_meal: bool) -> Role | None:
    return Role.MAIN if is_meal else role_words.hinted_by(name)


def _is_at_odds(role: Role, share: float | None) -> bool:
    """Salads may be mains, and chicken may be a side."""
    if share is None:
        return False
    return share < _SURELY_SIDE if role is Role.MAIN else role is Role.SIDE and share > _MAIN


def _by_sales(
    category: Category, share: float | None, bought: dict[str, _Bought]
) -> Proposal | None:
    own = bought.get(category.id)
    if not own or own.times < _ENOUGH_SALES or (share and not _SURELY_SIDE <= share < _SURELY_MAIN):
        return None
    times, alone = map(sum, zip(*bought.values(), strict=True))
    rate, usual = own.alone / own.times, alone / times
    if len(bought) == 1 or usual < _TELLING_RATE or usual / 3 < rate < usual:
        return None
    reason = notice("role_by_sales", "{rate:.0%} of its sales have no other food.", rate=rate)
    return Proposal(Role.MAIN if rate >= usual else Role.SIDE, reason)


def _by_price(share: float | None) -> Proposal:
    if share is None:
        return Proposal(Role.OTHER, notice("role_unknown", "Its names and prices tell nothing."))
    role = Role.MAIN if share > _MAIN else Role.SIDE if share > _EXTRA else Role.EXTRA
    if share >= _SURELY_MAIN:
        return Proposal(role, notice("role_dear", "Its prices are those of a main."))
    reason = notice("role_by_price", "It costs about {share:.0%} of a usual main.", share=share)
    return Proposal(role, reason)


def _prices(categories: Iterable[Category]) -> list[int]:
    return sorted(item.price for c in categories for item in c.items if item.price)


def _price(category: Category) -> float | None:
    return median(prices) if (prices := _prices([category])) else None


def _usual_main_price(mains: list[Category], food: list[Category]) -> float | None:
    """With no known mains, the middle of the dearer half of the food."""
    dearer = (prices := _prices(food))[len(prices) // 2 :]
    return median_high(usual) if (usual := _prices(mains) or dearer) else None


def _bought(food: list[Category], sales: Iterable[Collection[str]]) -> dict[str, _Bought]:
    category_of = {item.id: category.id for category in reversed(food) for item in category.items}
    times, alone = Counter[str](), Counter[str]()
    for sale in sales:
        times.update(categories := {category_of[id] for id in sale if id in category_of})
        alone.update(categories if len(categories) == 1 else ())
    return {id: _Bought(count, alone[id]) for id, count in times.items()}
