"""Importing a file: read all of it, then write all of it or nothing."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from edge.appliance import order_matching
from edge.errors import BadInput
from edge.experiments.arms import BoardExperiment, MenuExperiment
from edge.importers.catalogue import Catalogue
from edge.importers.dates import DateOrder
from edge.importers.menu_file import MenuFile, categorised, read_menu
from edge.importers.order_file import Options, OrderFile, read_orders
from edge.importers.weather_file import WeatherFile, read_weather
from edge.restaurant.menu import Menu
from edge.restaurant.records import Order, quantities
from edge.restaurant.settings import Settings, now, zone_named
from edge.restaurant.weather import Reading
from edge.store import imports, menus, orders, periods, restaurant, values, weather
from edge.store.database import Store
from edge.store.sales import Receipt


@dataclass(frozen=True)
class MenuImport:
    file: MenuFile
    before: Menu
    after: Menu
    new_ids: dict[str, str]  # for known items that the file gives another id


@dataclass
class OrderImport:
    file: OrderFile
    settings: Settings
    undone: int = 0
    added: int = 0
    already_stored: int = 0
    differing: list[str] = field(default_factory=list)
    built_menu: bool = False
    not_on_menu: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class WeatherImport:
    file: WeatherFile
    orders: int
    covered: int  # the orders that now have a reading


def import_menu(store: Store, path: Path, encoding: str = "utf-8") -> MenuImport:
    settings, known = _known(store)
    file = read_menu(path, settings.currency, known, encoding)
    with store.write() as db:
        if file.categories != (before := menus.current(db)).categories:
            menus.publish(db, file.categories)
        after = menus.current(db)
        tablets, board = periods.current(db, MenuExperiment), periods.current(db, BoardExperiment)
        if (
            tablets.experiment.needs_costs or board.experiment.needs_costs
        ) and not after.has_margins:
            raise BadInput(
                f"{path}: an experiment goes by margin, which needs a cost for at least "
                "half of the items; add the costs, or change its settings first"
            )
        if new_ids := known.new_ids_in(after):
            menus.carry_over(db, new_ids)
        return MenuImport(file, before, after, new_ids)


def import_orders(store: Store, path: Path, options: Options) -> OrderImport:
    settings, known = _known(store)
    report = OrderImport(read_orders(path, settings, known, options), settings)
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    with store.write() as db:
        id = _begin(db, report, sha256, options)
        menu, remembered = menus.current(db), menus.known_items(db)
        items = [item for _, item in report.file.items]
        menus.remember(db, (item for item in items if item.id not in remembered))
        report.not_on_menu = [item.name for item in items if item.id not in menu.items]
        for order in report.file.orders:
            _store_once(db, order, id, report)
    return report


def import_weather(
    store: Store,
    path: Path,
    encoding: str = "utf-8",
    dates: DateOrder | None = None,
    fahrenheit: bool = False,
    zone: str | None = None,
) -> WeatherImport:
    with store.read() as db:
        settings = restaurant.settings(db)
    file = read_weather(
        path, settings, encoding, dates, fahrenheit, zone_named(zone) if zone else None
    )
    with store.write() as db:
        weather.put(db, file.readings)
    with store.read() as db:
        records, times = weather.Records(db, settings), list(orders.times(db))
    return WeatherImport(file, len(times), sum(records.at(*when) != Reading() for when in times))


def _known(store: Store) -> tuple[Settings, Catalogue]:
    with store.read() as db:
        return restaurant.settings(db), Catalogue(menus.current(db), menus.known_items(db))


def _begin(db: Database, report: OrderImport, sha256: str, options: Options) -> int:
    """The import's id. The same file with other flags takes the place of its earlier reading."""
    flags, path = values.json_text(options), report.file.table.path
    earlier, menu = imports.of_file(db, sha256), menus.current(db)
    if earlier and (earlier.options == flags or options == Options(options.encoding)):
        return earlier.id
    if earlier:
        report.undone = imports.undo(db, earlier.id)
    if not menu.items or (earlier and earlier.built_menu == menu.version):
        menus.publish(db, categorised(path, report.file.items))
        report.built_menu = True
    built = menus.current(db).version if report.built_menu else None
    return imports.record(db, path.name.encode(errors="replace").decode(), sha256, flags, built)


def _store_once(db: Database, order: Order, import_id: int, report: OrderImport) -> None:
    earlier = order_matching.find(db, order, report.settings, uploaded=False)
    if earlier is None:
        orders.put(db, order, Receipt(now()), import_id=import_id)
        report.added += 1
    elif quantities(earlier.record.lines) != quantities(order.lines) or (
        report.file.prices and earlier.record.revenue != order.revenue
    ):
        report.differing.append(order.id)
    else:
        report.already_stored += 1
