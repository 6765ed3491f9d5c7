"""Counts of a store's baskets. Added up, they give the chain's vocabulary and its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from edge.cluster.rejects import Rejects
from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import counted, printable, short_list
from edge.importing.menu.menu_file import categorised
from edge.importing.orders.sold_items import fit_for_a_menu
from edge.menu.model.menu import Item, Menu
from edge.suggesting.model.history import PastBasket, last_but_strays
from edge.training.distributed.folder import FORMAT, Vocabulary

UNDATED = date(1900, 1, 1)
_MOST_CLASHES = 0.1  # as a share of the items; a few are only spelt differently


class SoldItem(NamedTuple):
    """An item, as the store that sold most of it has it."""

    sold: int
    store: str
    category: str
    item: Item


class Span(NamedTuple):
    baskets: int
    last_day: date


@dataclass
class Tally:
    rows: int = 0
    rows_skipped: Counter[str] = field(default_factory=Counter)
    rejects: Rejects = field(default_factory=Rejects)
    orders_apart: Counter[str] = field(default_factory=Counter)
    zoneless: int = 0
    unlisted: set[str] = field(default_factory=set)
    in_adding_order: int = 0
    clashes: dict[str, str] = field(default_factory=dict)  # ids with two names, and those
    stores: dict[str, Span] = field(default_factory=dict)
    days: Counter[date] = field(default_factory=Counter)
    latest: dict[date, datetime] = field(default_factory=dict)  # each day's last order
    items: Counter[str] = field(default_factory=Counter)
    listings: dict[str, SoldItem] = field(default_factory=dict)
    context: Counter[tuple[str, str]] = field(default_factory=Counter)

    def count(self, store: str, day: date | None, basket: PastBasket) -> None:
        """Call oldest first."""
        self.days[day := day or UNDATED] += 1
        self.stores[store] = Span(self.stores.get(store, (0,))[0] + 1, day)
        if basket.placed_by:
            self.latest[day] = max(basket.placed_by, self.latest.get(day, basket.placed_by))
        self.in_adding_order += basket.in_adding_order
        self.items.update(basket.items)
        self.context.update(basket.context.features().items())

    def describe(self, items: Mapping[str, Item], categories: Mapping[str, str]) -> None:
        store = min(self.stores, default="")
        self.listings = {
            id: SoldItem(sold, store, categories.get(id, "Menu"), items[id])
            for id, sold in self.items.items()
        }

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.zoneless += other.zoneless
        self.in_adding_order += other.in_adding_order
        self.unlisted |= other.unlisted
        self.stores |= other.stores
        self.rejects.merge(other.rejects)
        for name in ("rows_skipped", "orders_apart", "days", "items", "context"):
            getattr(self, name).update(getattr(other, name))
        for day, moment in other.latest.items():
            self.latest[day] = max(moment, self.latest.get(day, moment))
        for id, listing in other.listings.items():
            known = self.listings.get(id, listing)
            self.listings[id] = max(listing, known, key=lambda one: one[:2])
            if slug(known.item.name) != slug(listing.item.name):
                self.clashes[id] = f"{id} is {known.item.name!r} and {listing.item.name!r}"
        if len(self.items) > limits.FILE_ITEMS:
            raise BadInput(
                f"the stores sell over {limits.FILE_ITEMS:,} different items; if each has ids of "
                "its own, pass --column item-id= to go by names"
            )

    @property
    def clashes_in_words(self) -> str:
        return printable(short_list(sorted(self.clashes.values()), most=3))

    def require_shared_ids(self) -> None:
        if len(self.clashes) > _MOST_CLASHES * len(self.items):
            raise BadInput(
                f"the stores give different items the same ids ({self.clashes_in_words}); pass "
                "--column item-id= to go by names, or import a menu that settles each id"
            )


def vocabulary_of(tally: Tally, menu: Menu) -> Vocabulary:
    """With no menu, the items that were sold make one, as they do for an import."""
    items = dict(sorted(tally.items.items(), key=lambda pair: (-pair[1], pair[0])))
    listed = fit_for_a_menu(tally.listings[id][2:] for id in items)[: limits.MENU_DISHES]
    context: dict[str, dict[str, int]] = defaultdict(dict)
    for (feature, value), count in sorted(tally.context.items()):
        context[feature][value] = count
    until = last_but_strays({moment: tally.days[day] for day, moment in tally.latest.items()})
    categories = menu.categories if menu.items else categorised(Path(), listed)
    return Vocabulary(FORMAT, tally.days.total(), until, items, context, categories)


def summary_of(tally: Tally, files: int, usual_zone: str) -> Iterator[str]:
    if files:
        yield f"Read {counted(tally.rows, 'row')} from {counted(files, 'file')}."
    days = tally.days.keys() - {UNDATED}
    period = f"{min(days)} to {max(days)}" if days else "no dates"
    yield (
        f"Made {counted(tally.days.total(), 'basket')} of {counted(len(tally.items), 'item')} from "
        f"{counted(len(tally.stores), 'store')}, {period}."
    )
    yield f"In the order of adding: {tally.in_adding_order:,} of them. The rest count as unordered."
    if tally.clashes:
        yield f"Read as one item each: {tally.clashes_in_words}."
    if tally.unlisted:
        names = [name or "one with no name" for name in sorted(tally.unlisted)]
        yield f"Not in the list of stores: {short_list(names)}."
    for why, count in sorted(tally.orders_apart.items()):
        yield f"Orders ({why}): {count:,}."
    for why, count in sorted((+tally.rows_skipped).items()):
        yield f"Rows skipped ({why}): {count:,}."
    yield f"Bad rows, left out: {tally.rejects.total:,}."
    yield from (f"  {line}" for line in tally.rejects.commonest())
    if tally.zoneless:
        yield (
            f"No time zone is known for {counted(tally.zoneless, 'store')}, so any UTC times are "
            f"shown in {usual_zone}. --stores gives zones."
        )
