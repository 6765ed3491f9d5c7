"""A chain's list of stores, with their regions and time zones."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge.core.errors import BadCell, BadInput
from edge.core.names import slug
from edge.core.wording import notice
from edge.importing import catalogue
from edge.importing.orders.order_table import STORE_HEADINGS
from edge.importing.tabular import sources
from edge.importing.tabular.dates import zone_in
from edge.importing.tabular.header import Layout, fits
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import read_table

REGION_HEADINGS = ("region", "region name", "region id")
ZONE_HEADINGS = ("time zone", "tz")
_LAYOUT = Layout(
    {"store": (*STORE_HEADINGS, "id", "name"), "region": REGION_HEADINGS, "zone": ZONE_HEADINGS},
    frozenset({"store"}),
)


class StoreFrom(StrEnum):
    """Whose name is the store's, in place of a column."""

    FILE = "file"
    FOLDER = "folder"


def store_key(name: str) -> str:
    """Of a slug. A spreadsheet saves store 0042 as 42."""
    return name.lstrip("0") or name if name.isdecimal() else name


class StoreFacts(NamedTuple):
    region: str | None = None
    zone: ZoneInfo | None = None


def read_stores(path: Path, encoding: str = "utf-8") -> dict[str, StoreFacts]:
    """By `store_key`."""
    with sources.opened(path, options := Options(encoding)) as source:
        table = read_table(source, _LAYOUT, options) if fits(source, _LAYOUT, options) else None
    if table is None or len(table.headings) == 1:
        raise BadInput(
            "not_a_store_list",
            "{path}: it needs the headings Store, and Region or Time zone",
            path=path,
        )
    names, regions = table.parse("store", catalogue.read_name), table.column("region")
    stores: dict[str, StoreFacts] = {}
    for index, zone in enumerate(table.each("zone", _zone)):
        facts = StoreFacts(slug(regions[index]) if regions[index] else None, zone)
        if stores.setdefault(store_key(slug(names[index])), facts) != facts:
            why = notice("store_listed_twice", "is listed twice, differently")
            raise table.cell_error(index, "store", names[index], why)
    return stores


def _zone(cell: str) -> ZoneInfo | None:
    if cell and not zone_in(cell):
        raise BadCell("not_a_store_zone", "is not a zone such as America/New_York")
    return zone_in(cell) if cell else None
