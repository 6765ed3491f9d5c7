"""A till's export adds what is not stored yet, and corrects what has been voided since."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import TryAgain
from edge.core.settings import Settings, now
from edge.core.wording import Notice, counted, notice, short_list
from edge.db import Db, Tx, changes, restaurant, values
from edge.importing import DRY_RUN
from edge.importing.catalogue import Catalogue
from edge.importing.menu.category_rows import categorised
from edge.importing.menu.service import catalogue, printable_name
from edge.importing.orders.sales_file import OrderFile, read_sales
from edge.importing.orders.sold_items import fit_for_a_menu
from edge.importing.tabular import bad_rows, sources
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.menu.model.menu import Category, Menu
from edge.menu.sql import menus
from edge.runtime import jobs
from edge.sales.booking import drafts
from edge.sales.booking.book import BookingResult
from edge.sales.booking.bulk import Bulk
from edge.sales.booking.drafts import Draft
from edge.sales.model.records import Order
from edge.sales.sql import imports
from edge.sales.sql.copies import Copy
from edge.sales.sql.sales import Arrival


@dataclass
class Tally:
    count: int = 0
    revenue: int = 0


@dataclass
class OrderImport:
    file: OrderFile
    settings: Settings
    dry_run: bool
    # What the file holds.
    sales: Tally = field(default_factory=Tally)
    refunds: Tally = field(default_factory=Tally)
    days: dict[date, Tally] = field(default_factory=lambda: defaultdict(Tally))  # net of refunds
    # By item: what refunds came to, and what was left out of `sales` for having been refunded.
    paid_back: Counter[str] = field(default_factory=Counter)
    marked: Counter[str] = field(default_factory=Counter)
    # What became of it.
    undone: int = 0
    added: int = 0
    added_revenue: int = 0
    added_refunds: int = 0
    already_stored: int = 0
    dated: int = 0
    corrected: int = 0
    settled_refunds: int = 0
    held: Tally = field(default_factory=Tally)
    built_menu: bool = False
    not_on_menu: list[str] = field(default_factory=list)

    @property
    def net_revenue(self) -> int:
        return self.sales.revenue + self.refunds.revenue + (self.paid_back & self.marked).total()


class Reading(NamedTuple):
    file: OrderFile
    settings: Settings
    known: Catalogue
    sha256: str
    options: Options
    earlier: imports.Import | None  # of the same file


def import_orders(
    db: Db, path: Path, options: Options = NO_OPTIONS, *, who: str, dry_run: bool = False
) -> OrderImport:
    reading = read(db, path, options)

    def store(draft: Draft) -> OrderImport:
        return _store(draft, OrderImport(reading.file, reading.settings, dry_run), reading, who)

    return drafts.run(db, store, dry_run)


def read(db: Db, path: Path, options: Options) -> Reading:
    """With no options, a file that was imported before is read as it was then."""
    with sources.opened(path, options), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update((options.sheet or "").casefold().encode())  # each sheet is a file of its own
    with db.read() as tx:
        settings, known = restaurant.settings(tx), catalogue(tx)
        earlier = imports.of_file(tx, digest.hexdigest())
    if earlier and options == Options(options.encoding, options.sheet):
        options = replace(values.from_json(earlier.options, Options), encoding=options.encoding)
    with sources.opened(path, options) as source:
        reader = partial(read_sales, source, settings, known, options)
        orders = bad_rows.around(options, reader, bad_rows.ORDERS)
    return Reading(orders, settings, known, digest.hexdigest(), options, earlier)


def added_up(reading: Reading) -> OrderImport:
    """What the file holds, whatever is stored already."""
    report = OrderImport(file := reading.file, reading.settings, dry_run=True)
    for order in jobs.tracked(file.orders, "Adding up the orders", file.count):
        _count(order, report)
    return report


def _store(draft: Draft, report: OrderImport, reading: Reading, who: str) -> OrderImport:
    """The same file with other options takes the place of its earlier reading."""
    file, _, known, sha256, options, _ = reading
    name = printable_name(file.table.path)
    with draft.batch() as tx:
        moment, earlier = restaurant.corrected_now(tx), imports.of_file(tx, sha256)
        id = earlier.id if earlier else imports.record(tx, name, sha256, moment)
        is_anew = not earlier or values.from_json(earlier.options, Options) != options
        needs_menu = is_anew and _has_no_menu_of_its_own(tx, earlier)
        menu = categorised(file.table.path, fit_for_a_menu(file.items)) if needs_menu else ()
    bulk = Bulk(draft, report.settings, partial(_count_outcome, report))
    if earlier and is_anew:
        report.undone = bulk.withdraw(id)
    bulk.add(_records(report, Arrival(moment), id))
    with bulk.publishing() as tx:
        _require_same_ids(tx, file, known)
        if menu and _has_no_menu_of_its_own(tx, earlier):
            menus.publish(tx, _with_empty_categories(menu, menus.current(tx)))
            report.built_menu = True
        if is_anew:
            built = menus.current(tx).version if report.built_menu else None
            imports.note_reading(tx, id, values.json_text(options), built)
        _remember_items(tx, report)
        _log(tx, report, name, who)
    report.settled_refunds = bulk.settled_refunds
    return report


def _has_no_menu_of_its_own(tx: Tx, earlier: imports.Import | None) -> bool:
    menu = menus.current(tx)
    return not menu.items or bool(earlier and earlier.built_menu == menu.version)


def _with_empty_categories(built: tuple[Category, ...], own: Menu) -> tuple[Category, ...]:
    """Those that the owner has prepared keep their places, roles and translations."""
    empty = {category.id: category for category in own.categories if not category.items}
    filled = {c.id: replace(empty.get(c.id, c), items=c.items) for c in built}
    return tuple((empty | filled).values())


def _require_same_ids(tx: Tx, file: OrderFile, known: Catalogue) -> None:
    ids = {item.id for _, item in file.items} & known.items.keys()
    if not ids <= catalogue(tx).items.keys():
        raise TryAgain(
            "ids_changed_meanwhile",
            "the menu's items got new ids meanwhile, so nothing was stored; try again",
        )


def _remember_items(tx: Tx, report: OrderImport) -> None:
    menu, remembered = menus.current(tx), menus.known_items(tx)
    items = [item for _, item in report.file.items]
    menus.remember(tx, (item for item in items if item.id not in remembered))
    report.not_on_menu = [item.name for item in items if item.id not in menu.items]


def _log(tx: Tx, report: OrderImport, name: str, who: str) -> None:
    changed = report.added_refunds or report.corrected or report.dated or report.undone
    if report.added or report.held.count or changed:
        money = report.settings.currency.format(report.added_revenue)
        held = f" Held back: {report.held.count:,}." * bool(report.held.count)
        what = f"Imported {name}: {report.added:,} more orders, {money}.{held}"
        changes.log(tx, restaurant.corrected_now(tx), who, what)


def _records(report: OrderImport, arrival: Arrival, import_id: int) -> Iterator[Copy]:
    for order in jobs.tracked(report.file.orders, "Storing the orders", report.file.count):
        _count(order, report)
        yield Copy(order, arrival, import_id=import_id, has_prices=report.file.has_prices)


def _count(order: Order, report: OrderImport) -> None:
    for line in order.lines if order.is_refund else order.refunded:
        (report.paid_back if order.is_refund else report.marked)[line.item] += abs(line.amount)
    if not order.abandoned:
        tally = report.refunds if order.is_refund else report.sales
        tally.count += 1
        tally.revenue += (revenue := order.revenue)
        if day := order.business_day:
            of_day = report.days[day]
            of_day.count += not order.is_refund
            of_day.revenue += revenue


def _count_outcome(report: OrderImport, copy: Copy, outcome: BookingResult | None) -> None:
    order = copy.order
    is_sale = not (order.abandoned or order.is_refund)
    match outcome:
        case BookingResult.ADDED | None:
            step = 1 if outcome else -1
            report.added += step * is_sale
            report.added_revenue += step * order.counted_revenue
            report.added_refunds += step * (order.is_refund and not order.abandoned)
        case BookingResult.KNOWN | BookingResult.DATED:
            report.already_stored += is_sale
            report.dated += is_sale and outcome is BookingResult.DATED
        case BookingResult.CORRECTED:
            report.corrected += 1
        case BookingResult.HELD:
            report.held.count += 1
            report.held.revenue += order.counted_revenue


def summary(report: OrderImport) -> list[Notice]:
    return [*what_was_read(report), *_what_was_stored(report), *[DRY_RUN] * report.dry_run]


def what_was_read(report: OrderImport) -> Iterator[Notice]:
    refunds, money = report.refunds, report.settings.currency.format
    paid_back = f" and {counted(refunds.count, 'refund')} of {money(-refunds.revenue)}"
    yield notice(
        "orders_read",
        "Read {orders} of {items}{refunds}: {revenue}, {period}.",
        orders=counted(report.sales.count, "order"),
        items=counted(len(report.file.items), "item"),
        refunds=paid_back if refunds.count else "",
        revenue=money(report.net_revenue) + (" net" if refunds.count else ""),
        period=f"{min(report.days)} to {max(report.days)}" if report.days else "no dates",
    )
    yield from report.file.table.summary()
    if names := short_list([" = ".join(spellings) for spellings in report.file.spellings]):
        yield notice("spellings_joined", "Read as one item each: {names}.", names=names)
    if ahead := sum(day > now().date() + timedelta(days=1) for day in report.days):
        days = counted(ahead, "day")
        yield notice("future_days", "Dated in the future, by this machine's clock: {n}.", n=days)


def _what_was_stored(report: OrderImport) -> Iterator[Notice]:
    if report.built_menu:
        yield notice(
            "menu_built", "With no menu imported, these items make one, best sellers first."
        )
    if names := short_list(report.not_on_menu):
        yield notice("history_only", "Not on the menu, kept as history only: {names}.", names=names)
    for count, noun, what in (
        (report.undone, "order", "This replaces the file's earlier reading, of"),
        (report.corrected, "order", "Voided or added to since they were stored:"),
        (report.settled_refunds, "refund", "Counted once, as their orders show them too:"),
        (report.dated, "order", "Stored before without their date or time:"),
    ):
        if count:
            yield notice("import_count", "{what} {n}.", what=what, n=counted(count, noun))
    if report.held.count:
        yield notice(
            "import_held_back",
            "Held back and in no total, as they may be stored already: {n}, {revenue}.",
            n=counted(report.held.count, "order"),
            revenue=report.settings.currency.format(report.held.revenue),
        )
    refunds = f" and {counted(report.added_refunds, 'refund')}" if report.added_refunds else ""
    yield added(counted(report.added, "order") + refunds, report.already_stored, report.dry_run)


def added(what: str, known: int, dry_run: bool) -> Notice:
    verb = "Would add" if dry_run else "Added"
    return notice(
        "records_added", "{verb} {what}; {n:,} stored already.", verb=verb, what=what, n=known
    )
