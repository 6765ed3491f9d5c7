"""A till's export adds what is not stored yet, and corrects what has been voided since."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from sqlite_utils import Database

from edge.appliance import order_matching, timekeeping
from edge.appliance.importing.menu import catalogue, printable_name
from edge.appliance.order_matching import Standing
from edge.importers import sources
from edge.importers.menu_file import categorised
from edge.importers.options import NO_OPTIONS, Options
from edge.importers.order_file import OrderFile
from edge.importers.sales_file import read_sales
from edge.importers.sold_items import fit_for_a_menu
from edge.restaurant.records import Order
from edge.restaurant.settings import Settings, now
from edge.store import changes, imports, menus, orders, refunds, restaurant, sales, values
from edge.store.database import Store
from edge.store.sales import Receipt


@dataclass
class Tally:
    count: int = 0
    revenue: int = 0


@dataclass
class OrderImport:
    file: OrderFile
    settings: Settings
    # What the file holds.
    sales: Tally = field(default_factory=Tally)
    refunds: Tally = field(default_factory=Tally)
    days: set[date] = field(default_factory=set)
    # By item: what refunds came to, and what was left out of `sales` for having been refunded.
    paid_back: Counter[str] = field(default_factory=Counter)
    marked: Counter[str] = field(default_factory=Counter)
    # What became of it.
    undone: int = 0
    added: int = 0
    added_revenue: int = 0
    added_refunds: int = 0
    already_stored: int = 0
    corrected: int = 0
    settled_refunds: int = 0
    differing: list[str] = field(default_factory=list)
    built_menu: bool = False
    not_on_menu: list[str] = field(default_factory=list)

    @property
    def net_revenue(self) -> int:
        return self.sales.revenue + self.refunds.revenue + (self.paid_back & self.marked).total()


def import_orders(
    store: Store, path: Path, options: Options = NO_OPTIONS, *, who: str, dry_run: bool = False
) -> OrderImport:
    with sources.opened(path, options), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update((options.sheet or "").casefold().encode())  # each sheet is a file of its own
    with store.read() as db:
        settings, known = restaurant.settings(db), catalogue(db)
        earlier = imports.of_file(db, digest.hexdigest())
    if earlier and options == Options(options.encoding, options.sheet):
        options = replace(values.from_json(earlier.options, Options), encoding=options.encoding)
    with sources.opened(path, options) as source:
        report = OrderImport(read_sales(source, settings, known, options), settings)
    with store.write(dry_run=dry_run) as db:
        id = _begin(db, report, digest.hexdigest(), options)
        _remember_items(db, report)
        may_overlap = sales.last_serial(db, "order") > 0
        for order in report.file.orders:
            _count(order, report)
            _store_once(db, order, id, report, may_overlap)
        report.settled_refunds = refunds.settle(db)
        if report.added or report.added_refunds or report.corrected or report.undone:
            money = settings.currency.format(report.added_revenue)
            what = f"Imported {printable_name(path)}: {report.added:,} more orders, {money}."
            changes.log(db, timekeeping.corrected_now(db), who, what)
    return report


def _begin(db: Database, report: OrderImport, sha256: str, options: Options) -> int:
    """The import's id. The same file with other flags takes the place of its earlier reading."""
    path, earlier, menu = report.file.table.path, imports.of_file(db, sha256), menus.current(db)
    if earlier and values.from_json(earlier.options, Options) == options:
        return earlier.id
    if earlier:
        report.undone = imports.undo(db, earlier.id)
    dishes = fit_for_a_menu(report.file.items)
    if dishes and (not menu.items or (earlier and earlier.built_menu == menu.version)):
        menus.publish(db, categorised(path, dishes))
        report.built_menu = True
    built = menus.current(db).version if report.built_menu else None
    return imports.record(db, printable_name(path), sha256, values.json_text(options), built)


def _remember_items(db: Database, report: OrderImport) -> None:
    menu, remembered = menus.current(db), menus.known_items(db)
    items = [item for _, item in report.file.items]
    menus.remember(db, (item for item in items if item.id not in remembered))
    report.not_on_menu = [item.name for item in items if item.id not in menu.items]


def _count(order: Order, report: OrderImport) -> None:
    for line in order.lines if order.is_refund else order.refunded:
        (report.paid_back if order.is_refund else report.marked)[line.item] += abs(line.amount)
    if not order.abandoned:
        tally = report.refunds if order.is_refund else report.sales
        tally.count += 1
        tally.revenue += order.revenue
        report.days.update(filter(None, [order.business_day]))


def _store_once(
    db: Database, order: Order, import_id: int, report: OrderImport, may_overlap: bool
) -> None:
    stored = (
        order_matching.find(db, order, report.settings, uploaded=False) if may_overlap else None
    )
    if not order.is_refund and (order.refunded or stored):
        last_word = report.settings.business_day(stored.receipt.received_at if stored else now())
        refunds.note_export(db, order, stored, last_word)
    if stored is None:
        orders.put(db, order, Receipt(now()), import_id=import_id)
        report.added += not (order.abandoned or order.is_refund)
        report.added_revenue += order.counted_revenue
        report.added_refunds += order.is_refund and not order.abandoned
        return
    match order_matching.standing(order, stored, report.file.has_prices):
        case Standing.NEWER:
            orders.correct(db, stored, order, import_id)
            report.corrected += 1
        case Standing.KNOWN:
            report.already_stored += not (order.abandoned or order.is_refund)
        case Standing.DIFFERENT:
            report.differing.append(order.id)
