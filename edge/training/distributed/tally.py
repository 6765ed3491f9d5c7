"""Counts of a store's baskets. Added up, they give the chain's vocabulary and its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from edge.cluster.rejects import Rejects, read_from
from edge.core import limits
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import Notice, counted, notice, printable, short_list
from edge.importing.menu.category_rows import categorised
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
class BasketTally:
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

    def add(self, other: "BasketTally") -> None:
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
            self.listings[id] = max(listing, known, key=lambda item: item[:2])
            if slug(known.item.name) != slug(listing.item.name):
                self.clashes[id] = f"{id} is {known.item.name!r} and {listing.item.name!r}"
        if len(self.items) > limits.FILE_ITEMS:
            raise BadInput(
                "too_many_chain_items",
                "the stores sell over {most:,} different items",
                most=limits.FILE_ITEMS,
            )

    @property
    def clashes_in_words(self) -> str:
        return printable(short_list(sorted(self.clashes.values()), most=3))

    def require_shared_ids(self) -> None:
        if len(self.clashes) > _MOST_CLASHES * len(self.items):
            raise BadInput(
                "item_ids_clash",
                "the stores give different items the same ids ({clashes})",
                clashes=self.clashes_in_words,
            )


def vocabulary_of(tally: BasketTally, menu: Menu) -> Vocabulary:
    """With no menu, the items that were sold make one, as they do for an import."""
    items = dict(sorted(tally.items.items(), key=lambda pair: (-pair[1], pair[0])))
    listed = fit_for_a_menu(tally.listings[id][2:] for id in items)[: limits.MENU_DISHES]
    context: dict[str, dict[str, int]] = defaultdict(dict)
    for (feature, value), count in sorted(tally.context.items()):
        context[feature][value] = count
    until = last_but_strays({moment: tally.days[day] for day, moment in tally.latest.items()})
    categories = menu.categories if menu.items else categorised(Path(), listed)
    return Vocabulary(FORMAT, tally.days.total(), until, items, context, categories)


def summary_of(tally: BasketTally, files: int, usual_zone: str) -> Iterator[Notice]:
    if files:
        yield read_from(tally.rows, files)
    days = tally.days.keys() - {UNDATED}
    yield notice(
        "baskets_made",
        "Made {baskets} of {items} from {stores}, {period}.",
        baskets=counted(tally.days.total(), "basket"),
        items=counted(len(tally.items), "item"),
        stores=counted(len(tally.stores), "store"),
        period=f"{min(days)} to {max(days)}" if days else "no dates",
    )
    yield notice(
        "baskets_ordered",
        "In the order of adding: {count:,} of them. The rest count as unordered.",
        count=tally.in_adding_order,
    )
    if names := tally.clashes_in_words:
        yield notice("items_joined", "Read as one item each: {names}.", names=names)
    if names := short_list([name or "one with no name" for name in sorted(tally.unlisted)]):
        yield notice("stores_unlisted", "Not in the list of stores: {names}.", names=names)
    for why, count in sorted(tally.orders_apart.items()):
        yield notice("orders_apart", "Orders ({why}): {count:,}.", why=why, count=count)
    for why, count in sorted((+tally.rows_skipped).items()):
        yield notice("rows_skipped", "Rows skipped ({why}): {count:,}.", why=why, count=count)
    yield from tally.rejects.summary()
    if tally.zoneless:
        yield notice(
            "stores_without_zone",
            "No time zone is known for {stores}, so any UTC times are shown in {zone}.",
            stores=counted(tally.zoneless, "store"),
            zone=usual_zone,
        )
