"""What each collected sale adds to its store's business day.

It is noted beside the record, and triggers keep `daily_sales` equal to the sum of those notes.
"""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from edge.core import limits
from edge.core.decoding import decode
from edge.core.errors import MaitreError
from edge.core.settings import Settings
from edge.db import Tx, values
from edge.fleet.records import OrderRecord, SessionRecord, StoreProfile
from edge.sales.sql.outbox import Kind

SALES = {Kind.ORDER, Kind.SESSION}
_AT_ONCE = 5000
_COLUMNS = """
    ALTER TABLE stores ADD origin TEXT;  -- of its latest batch
    ALTER TABLE stores ADD origin_after INTEGER NOT NULL DEFAULT 0;  -- the last batch of another

    ALTER TABLE records ADD batch INTEGER NOT NULL DEFAULT 0;  -- the last that held it
    ALTER TABLE records ADD standing TEXT;  -- this and the next three are a Posting
    ALTER TABLE records ADD day TEXT;
    ALTER TABLE records ADD part TEXT;
    ALTER TABLE records ADD revenue INTEGER;
    ALTER TABLE records ADD number TEXT AS (substr(key, instr(key, '/') + 1));
"""
_ADD = """INSERT INTO daily_sales
    SELECT NEW.store, NEW.standing, NEW.day, NEW.kind, NEW.part, 1, NEW.revenue
    WHERE NEW.day NOT NULL
    ON CONFLICT DO UPDATE SET count = count + 1, revenue = revenue + NEW.revenue;"""
_OLD = """(store, standing, day, kind, part)
    = (OLD.store, OLD.standing, OLD.day, OLD.kind, OLD.part)"""
_TAKE_OFF = f"""
    UPDATE daily_sales SET count = count - 1, revenue = revenue - OLD.revenue WHERE {_OLD};
    DELETE FROM daily_sales WHERE {_OLD} AND count = 0;"""
_TOTALS = f"""
    CREATE INDEX sales_by_day ON records (store, day, kind, batch) WHERE day NOT NULL;
    CREATE INDEX refunds ON records (store, number) WHERE part = 'refund';
    CREATE INDEX order_numbers ON records (store, number) WHERE kind = 'order';

    CREATE TABLE daily_sales (
        store TEXT NOT NULL,
        standing TEXT NOT NULL,
        day TEXT NOT NULL,
        kind TEXT NOT NULL,
        part TEXT NOT NULL,
        count INTEGER NOT NULL,
        revenue INTEGER NOT NULL,  -- in the store's own minor units
        PRIMARY KEY (store, standing, day, kind, part)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX set_aside ON daily_sales (store) WHERE standing != 'counts';
    INSERT INTO daily_sales SELECT store, standing, day, kind, part, count(*), sum(revenue)
        FROM records NOT INDEXED WHERE day NOT NULL GROUP BY 1, 2, 3, 4, 5;

    CREATE TRIGGER add_sale AFTER INSERT ON records BEGIN {_ADD} END;
    CREATE TRIGGER change_sale AFTER UPDATE ON records BEGIN {_TAKE_OFF} {_ADD} END;
    CREATE TRIGGER remove_sale AFTER DELETE ON records BEGIN {_TAKE_OFF} END;
"""


class Standing(StrEnum):
    """Only those that count are in any total."""

    COUNTS = "counts"
    LOST = "lost"  # its store was put back to a backup from before it
    OTHER_CURRENCY = "other currency"  # its store has since been set up anew
    UNREADABLE = "unreadable"


class Part(StrEnum):
    """How a record goes into its day, as on a store's Today page."""

    BILL = "bill"
    EMPTY = "empty"
    REFUND = "refund"
    ABANDONED = "abandoned"


class Posting(NamedTuple):
    """All null for a record that is no sale. `day` is empty for an order with no date."""

    standing: Standing | None = None
    day: str | None = None
    part: Part | None = None
    revenue: int | None = None


_NO_SALE = Posting()
_UNREADABLE = Posting(Standing.UNREADABLE, "", Part.BILL, 0)


class Poster:
    def __init__(self, store: str, profile: StoreProfile) -> None:
        self._store, self._profile = store, profile

    def posting(self, kind: str, body: bytes) -> Posting:
        if kind not in SALES:
            return _NO_SALE
        try:
            if kind == Kind.ORDER:
                order = decode(body, OrderRecord)
                return _posting(order, str(order.business_day or ""), order.is_refund)
            session = decode(body, SessionRecord)
            return _posting(session, str(self._settings.business_day(session.started_at)))
        except (MaitreError, OverflowError, ValueError):
            return _UNREADABLE

    @cached_property
    def _settings(self) -> Settings:
        return self._profile.settings(self._store)


def _posting(sale: OrderRecord | SessionRecord, day: str, is_refund: bool = False) -> Posting:
    if sale.abandoned:
        return Posting(Standing.COUNTS, day, Part.ABANDONED, 0)
    if abs(revenue := sum([line.amount for line in sale.lines])) > limits.RECORD_REVENUE:
        return _UNREADABLE
    part = Part.REFUND if is_refund else Part.BILL if sale.lines else Part.EMPTY
    return Posting(Standing.COUNTS, day, part, revenue)


def set_aside(tx: Tx, store: str, standing: Standing, after_batch: int = -1) -> None:
    """Each counts again if its store sends it again."""
    tx.execute(
        """UPDATE records SET standing = ?1 WHERE rowid IN (
               SELECT rowid FROM records INDEXED BY sales_by_day
               WHERE store = ?2 AND day NOT NULL AND batch > ?3
           ) AND standing IN ('counts', 'lost') AND standing != ?1""",
        [standing, store, after_batch],
    )


def create(tx: Tx) -> None:
    """Part of format 2. The indexes and triggers come last, since that is quicker."""
    tx.executescript(_COLUMNS)
    _post_all(tx)
    tx.executescript(_TOTALS)


def _post_all(tx: Tx) -> None:
    profiles = tx.execute("SELECT id, profile FROM stores WHERE profile NOT NULL").fetchall()
    posters = {id: Poster(id, values.from_json(text, StoreProfile)) for id, text in profiles}
    read = """SELECT rowid, store, kind, body FROM records NOT INDEXED
              WHERE rowid > ? AND kind IN ('order', 'session') ORDER BY rowid LIMIT ?"""
    write = "UPDATE records SET (standing, day, part, revenue) = (?, ?, ?, ?) WHERE rowid = ?"
    last = 0
    while rows := tx.execute(read, [last, _AT_ONCE]).fetchall():
        posted = [(*posters[store].posting(kind, body), id) for id, store, kind, body in rows]
        tx.conn.executemany(write, posted)
        last = rows[-1][0]
