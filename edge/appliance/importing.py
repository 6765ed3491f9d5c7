"""Importing a file: read all of it, then write all of it or nothing."""

from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from edge.importers.catalogue import Catalogue
from edge.importers.menu_file import MenuFile, categorised, read_menu
from edge.importers.order_file import Options, OrderFile, read_orders
from edge.restaurant.menu import Menu, slug
from edge.restaurant.records import Order, quantities
from edge.restaurant.settings import Settings, now
from edge.store import menus, orders, restaurant
from edge.store.database import Store
from edge.store.sales import Receipt


@dataclass(frozen=True)
class MenuImport:
    file: MenuFile
    before: Menu
    after: Menu


@dataclass
class OrderImport:
    file: OrderFile
    settings: Settings
    added: int = 0
    already_stored: int = 0
    corrected: int = 0
    differing: list[str] = field(default_factory=list)
    built_menu: bool = False
    not_on_menu: list[str] = field(default_factory=list)


def import_menu(store: Store, path: Path, encoding: str = "utf-8") -> MenuImport:
    settings, known = _known(store)
    file = read_menu(path, settings.currency, known, encoding)
    with store.write() as db:
        if file.categories != (before := menus.current(db)).categories:
            menus.publish(db, file.categories)
            menus.carry_over(db, _successors(known, menus.current(db)))
        return MenuImport(file, before, menus.current(db))


def import_orders(store: Store, path: Path, options: Options) -> OrderImport:
    settings, known = _known(store)
    report = OrderImport(read_orders(path, settings, known, options), settings)
    items = [item for _, item in report.file.items]
    with store.write() as db:
        if not menus.current(db).items:
            menus.publish(db, categorised(path, report.file.items))
            report.built_menu = True
        menu, remembered = menus.current(db), menus.known_items(db)
        menus.remember(db, (item for item in items if item.id not in remembered))
        report.not_on_menu = [item.name for item in items if item.id not in menu.items]
        overrides = bool(options.row_order or options.prices)
        for order in report.file.orders:
            _store_once(db, order, report, overrides)
    return report


def _known(store: Store) -> tuple[Settings, Catalogue]:
    with store.read() as db:
        return restaurant.settings(db), Catalogue(menus.current(db), menus.known_items(db))


def _successors(known: Catalogue, menu: Menu) -> dict[str, str]:
    """Items known so far by name alone, to which this menu gives ids of their own."""
    unlisted = known.items.keys() - menu.items.keys()
    new = (item for item in menu.items.values() if item.id not in known.items)
    return {slug(item.name): item.id for item in new if slug(item.name) in unlisted}


def _store_once(db: Database, order: Order, report: OrderImport, overrides: bool) -> None:
    """A flag may correct how an earlier import read an order. Nothing else changes one."""
    earlier = orders.on_day(db, order.id, order.business_day)
    if earlier is None:
        orders.put(db, order, Receipt(now()))
        report.added += 1
    elif quantities(earlier.record.lines) != quantities(order.lines):
        report.differing.append(order.id)
    elif overrides and not earlier.receipt.revisions and earlier.record != order:
        orders.put(db, order, Receipt(now()))
        report.corrected += 1
    else:
        report.already_stored += 1
