"""Which categories each screen shows. One that the owner has not placed is placed for them."""

from collections.abc import Mapping
from itertools import accumulate, combinations_with_replacement, pairwise

from edge.boards.model.setup import Assignment, BoardSetup
from edge.menu.model.menu import Category, Menu

Screens = dict[str, tuple[int, ...]]  # by category id

_HEADING_ROWS = 2


def chosen(setup: BoardSetup, menu: Menu) -> Screens:
    """The owner's choices that still hold: through a rename, but not for a screen that is gone."""
    listed = {category.id for category in menu.categories}
    gone = {id: own for id, own in setup.assignments.items() if id not in listed}
    found = {}
    for category in menu.categories:
        if own := setup.assignments.get(category.id) or _before_renaming(category, gone):
            screens = tuple(screen for screen in own.screens if screen <= setup.screens)
            if screens or not own.screens:
                found[category.id] = screens
    return found


def placed(setup: BoardSetup, menu: Menu) -> Screens:
    """Every category's screens."""
    found = chosen(setup, menu)
    listed = {c.id: sum(map(setup.lists, c.items)) for c in menu.categories}
    rows = {id: count and count + _HEADING_ROWS for id, count in listed.items()}
    if not any(found.values()):
        return found | _in_runs({id: n for id, n in rows.items() if id not in found}, setup.screens)
    filled = {
        n: sum(rows[id] for id in found if n in found[id]) for n in range(1, setup.screens + 1)
    }
    for id in (id for id in rows if id not in found):
        emptiest = min(filled, key=filled.__getitem__)
        found[id] = (emptiest,)
        filled[emptiest] += rows[id]
    return found


def shown_on(setup: BoardSetup, menu: Menu, screen: int) -> set[str]:
    """A screen past the last that is set up shows what all the others do."""
    is_extra = screen > setup.screens
    return {id for id, own in placed(setup, menu).items() if screen in own or (is_extra and own)}


def _before_renaming(category: Category, gone: Mapping[str, Assignment]) -> Assignment | None:
    """A category's id follows its name, so it is known by having most of the same dishes."""
    items = {item.id for item in category.items}
    alike = (own for own in gone.values() if 2 * len(items.intersection(own.items)) > len(items))
    return next(alike, None)


def _in_runs(rows: Mapping[str, int], screens: int) -> Screens:
    """In the menu's order, cut where that fills the screens most evenly."""
    ids, before = list(rows), list(accumulate(rows.values(), initial=0))
    shares = (before[-1] * n / screens for n in range(1, screens))
    nearest = (min(range(len(before)), key=lambda n: abs(before[n] - share)) for share in shares)
    near = sorted({n + step for n in nearest for step in (-1, 0, 1) if 0 <= n + step <= len(ids)})
    ways = ((0, *cuts, len(ids)) for cuts in combinations_with_replacement(near[::-1], screens - 1))
    best = min(
        (sorted(way) for way in ways),
        key=lambda way: sum((before[end] - before[start]) ** 2 for start, end in pairwise(way)),
    )
    runs = (ids[start:end] for start, end in pairwise(best) if start < end)
    return {id: (screen,) for screen, run in enumerate(runs, 1) for id in run}
