"""Every table of a store's database, and how it is treated.

The spare copy, a repair, a restore, a new store and a change of item ids all go by this list.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    """How closely the spare copy follows it."""

    SETUP = auto()  # within seconds, if whoever writes calls `restaurant.setup_changed`
    SAFETY = auto()  # likewise, and a repair that may have lost some of it asks for a review
    QUEUE = auto()  # within seconds of a row's coming, or of a rise in any queue's `version_column`
    HISTORY = auto()  # with each renewal, which may be a day old


class Restore(Enum):
    """What a restore makes of the rows of the live database."""

    BACKUP = auto()  # they are dropped, and only the backup's count
    LIVE = auto()  # they replace the backup's
    UNION = auto()  # those whose key the backup lacks are added; the key must be no serial
    LOG = auto()  # those whose content the backup lacks are added at its end, by `serial`
    CUSTOM = auto()  # code in system/backup/carrying matches them by what they mean
    DERIVED = auto()  # the backup's follow by themselves from what is carried


class NewStore(Enum):
    """For a store that starts from another one's backup."""

    KEEP = auto()
    EMPTY = auto()


class ItemIds(Enum):
    """How a column holds item ids. All but FIXED follow a dish to its new id."""

    ONE = auto()
    LIST = auto()  # JSON: [id]
    LINES = auto()  # JSON: [[id, ...]]. Where there is a fifth value, it is LINES too.
    COPY = auto()  # JSON: an array, in which each array is LINES
    FIXED = auto()  # it records the ids of its time, or the menu's own code changes it


@dataclass(frozen=True)
class Table:
    name: str
    kind: Kind
    restore: Restore
    new_store: NewStore
    item_ids: Mapping[str, ItemIds]  # by column
    # Of a large table whose rows are never updated: the one column that the spare copy compares.
    identified_by: str | None = None
    version_column: str | None = None  # of a QUEUE: a row that changes takes the highest value
    lines: str | None = None  # of sales: the table whose amounts add up to their `revenue`


SETUP, SAFETY, QUEUE, HISTORY = Kind.SETUP, Kind.SAFETY, Kind.QUEUE, Kind.HISTORY
BACKUP, LIVE, UNION, LOG = Restore.BACKUP, Restore.LIVE, Restore.UNION, Restore.LOG
CUSTOM, DERIVED, KEEP, EMPTY = Restore.CUSTOM, Restore.DERIVED, NewStore.KEEP, NewStore.EMPTY
ONE, LIST, LINES, COPY = ItemIds.ONE, ItemIds.LIST, ItemIds.LINES, ItemIds.COPY
FIXED = ItemIds.FIXED
_SUGGESTED = {"basket": LIST, "items": LIST, "replaces": LINES}

# Each comes after those that it refers to.
TABLES = [
    Table("devices", SAFETY, CUSTOM, KEEP, {}),  # a new store revokes them
    Table("logins", SAFETY, CUSTOM, EMPTY, {}),
    Table("sign_ins", SAFETY, CUSTOM, EMPTY, {}),
    Table("revocations", SAFETY, CUSTOM, KEEP, {}, identified_by="mark"),
    Table("restaurant", SAFETY, CUSTOM, KEEP, {"rules": FIXED}),
    Table("items", SETUP, CUSTOM, KEEP, {"id": FIXED, "listing": FIXED}),
    Table(
        "menus", SAFETY, CUSTOM, KEEP, {"categories": FIXED, "edits": FIXED}, identified_by="digest"
    ),
    Table("retired_choices", SETUP, UNION, KEEP, {}),
    Table("menu_files", SETUP, BACKUP, KEEP, {"categories": FIXED}, identified_by="menu"),
    Table("photos", SETUP, UNION, KEEP, {}, identified_by="id"),
    Table("periods", SETUP, CUSTOM, KEEP, {}),
    Table("stops", SETUP, UNION, KEEP, {}),
    Table("models", SETUP, BACKUP, KEEP, {}),
    Table("quotes", SETUP, BACKUP, EMPTY, {"item": ONE}),  # what was said of another restaurant
    Table("till_items", SETUP, UNION, KEEP, {"item": ONE, "stored_as": ONE}),
    Table("variations", SETUP, BACKUP, EMPTY, {"item": ONE}),
    Table("layouts", SETUP, UNION, KEEP, {}),
    Table("reviews", SETUP, BACKUP, EMPTY, {"profile": FIXED}),
    Table("neighbours", SETUP, BACKUP, EMPTY, {}),
    Table("board", SETUP, BACKUP, KEEP, {"promoted": LIST, "hidden": LIST}),
    Table("board_categories", SETUP, BACKUP, KEEP, {"items": LIST}),
    Table("board_order", SETUP, BACKUP, KEEP, {"items": LIST}),
    Table("fleet_notes", SETUP, CUSTOM, KEEP, {}),  # a new store forgets its membership
    # LIVE, since the staff's screens know the live ones' serials.
    Table("tickets", QUEUE, LIVE, EMPTY, {"lines": FIXED}, version_column="version"),
    Table("bills", QUEUE, LIVE, EMPTY, {}, version_column="version"),
    Table("parties", QUEUE, LIVE, EMPTY, {}),  # one changes only along with its bill
    Table("handovers", QUEUE, LIVE, EMPTY, {}),
    Table("station_warnings", QUEUE, LIVE, EMPTY, {}, version_column="version"),
    # LIVE, since the printers stand where they stand today, and must print nothing twice.
    Table("printers", SETUP, LIVE, EMPTY, {}),
    Table("print_jobs", QUEUE, LIVE, EMPTY, {}, version_column="version"),
    Table("till_feed", SETUP, LIVE, EMPTY, {}),  # as the printers
    Table("sequences", HISTORY, CUSTOM, KEEP, {"withheld": FIXED}),
    Table("standing_orders", HISTORY, BACKUP, KEEP, {}),
    Table("cars", HISTORY, CUSTOM, KEEP, {}),
    Table("offers", HISTORY, CUSTOM, KEEP, _SUGGESTED),
    Table("table_offers", HISTORY, LOG, KEEP, _SUGGESTED),
    Table("sessions", HISTORY, CUSTOM, KEEP, {"hidden": FIXED}, lines="session_lines"),
    Table("session_lines", HISTORY, CUSTOM, KEEP, {"item": ONE, "parts": LINES}),
    Table("imports", HISTORY, CUSTOM, KEEP, {}),
    # BACKUP, so that the link fetches again whatever the backup lacks.
    Table("till_link", HISTORY, BACKUP, EMPTY, {"value": FIXED}),
    Table("orders", HISTORY, CUSTOM, KEEP, {"voided": LINES}, lines="order_lines"),
    Table("order_lines", HISTORY, CUSTOM, KEEP, {"item": ONE, "parts": LINES}),
    Table("order_copies", HISTORY, CUSTOM, KEEP, {"stored": COPY}),
    Table("reductions", HISTORY, DERIVED, KEEP, {"item": ONE}),
    Table("superseded", HISTORY, CUSTOM, KEEP, {"stored": FIXED}),
    Table("refused", HISTORY, LOG, KEEP, {"record": FIXED}),
    Table("changes", HISTORY, LOG, KEEP, {"rules": FIXED}),
    Table("weather", HISTORY, UNION, KEEP, {}),
    Table("editions", HISTORY, DERIVED, KEEP, {"moving_ids": FIXED}),
    Table("outbox", HISTORY, DERIVED, EMPTY, {"key": FIXED}),
    Table("former_records", HISTORY, DERIVED, KEEP, {}),
]


def having(*choices: Kind | Restore | NewStore) -> list[Table]:
    """The tables for which any of these was chosen."""
    return [table for table in TABLES if {table.kind, table.restore, table.new_store} & {*choices}]


def lines_and_sales() -> dict[str, str]:
    """For each table of lines, that of the sales to which they belong."""
    return {table.lines: table.name for table in TABLES if table.lines}
