"""The collected orders as one history of many stores, to train on."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlite_utils import Database

from edge.errors import NeedsRepair
from edge.fleet.office import collected
from edge.fleet.records import Listing, Profile
from edge.restaurant.menu import Category, Item, Menu
from edge.restaurant.money import Currency
from edge.restaurant.names import slug
from edge.restaurant.records import Order
from edge.restaurant.settings import Settings
from edge.restaurant.weather import Reading
from edge.store.outbox import Kind
from edge.suggesting.history import History, PastBasket


def history(db: Database, limit: int) -> History:
    """Each store's newest orders, up to an even share of `limit`. The menu is all of theirs."""
    profiles = collected.profiles(db)
    counts = {store: collected.count(db, store, Kind.ORDER) for store in profiles}
    histories = []
    # The smallest first, so that the share that it cannot fill goes to the others.
    for done, store in enumerate(sorted(profiles, key=counts.__getitem__)):
        listings = collected.newest_first(db, store, Kind.ITEM, Listing)
        items, share = {one.item.id: one.item for one in listings}, limit // (len(profiles) - done)
        baskets = _baskets(db, store, settings_of(store, profiles[store]), items, share)
        histories.append(History(baskets, Menu(0, ())))
        limit -= len(baskets)
    return History([], menu(db)).joined(histories)


def _baskets(
    db: Database, store: str, settings: Settings, items: dict[str, Item], limit: int
) -> list[PastBasket]:
    orders = collected.newest_first(db, store, Kind.ORDER, Order)
    sold = list(islice((one for one in orders if not (one.abandoned or one.is_refund)), limit))
    sold.sort(key=lambda order: (len(order.number), order.number))  # for those without times
    baskets = (PastBasket.of(order, items, settings, Reading()) for order in sold)
    return [
        replace(basket, items=tuple(items[id].id for id in basket.items))  # one copy of each id
        for basket in baskets
        if basket.items
    ]


def settings_of(store: str, profile: Profile) -> Settings:
    try:
        zone = ZoneInfo(profile.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        message = f"store {store} is in the zone {profile.timezone!r}, which is unknown here"
        raise NeedsRepair(f"{message}; upgrade tzdata") from None
    currency = Currency(profile.currency, profile.decimals)
    return Settings(currency, zone, profile.day_starts_hour, slug(store), profile.region)


def menu(db: Database) -> Menu:
    listed: dict[str, Listing] = {}
    for store in collected.profiles(db):
        listings = list(collected.newest_first(db, store, Kind.ITEM, Listing))
        listed |= {one.item.id: one for one in reversed(listings) if one.category is not None}
    categories: defaultdict[str, list[Item]] = defaultdict(list)
    for listing in listed.values():
        categories[listing.category or ""].append(listing.item)
    return Menu(0, tuple(Category(id, id, tuple(items)) for id, items in categories.items()))
