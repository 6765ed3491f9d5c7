"""A file of orders, whether a till or Maitre wrote it."""

from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.importing.catalogue import Catalogue
from edge.importing.orders import exported, order_file, order_table
from edge.importing.orders.order_file import OrderFile
from edge.importing.tabular import header
from edge.importing.tabular.header import Layout
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import read_table


def layout_of(source: Source) -> Layout:
    if header.fits(source, exported.SESSIONS, NO_OPTIONS):
        raise BadInput(
            "sessions_as_orders", "{path}: these are tablets' sessions", path=source.path
        )
    is_ours = header.fits(source, exported.ORDERS, NO_OPTIONS)
    return exported.ORDERS if is_ours else order_table.LAYOUT


def read_sales(source: Source, settings: Settings, known: Catalogue, options: Options) -> OrderFile:
    if layout_of(source) is exported.ORDERS:
        return exported.read_orders(read_table(source, exported.ORDERS, options), settings, known)
    table = order_table.read_order_table(source, options, known)
    return order_file.read_orders(table, settings, known)
