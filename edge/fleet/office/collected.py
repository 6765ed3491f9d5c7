"""What stores have sent: their latest health, and each record once, in its latest state."""

import logging
import sqlite3
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.core.settings import now
from edge.db import Tx, values
from edge.experiments.model.pooling import Stratum
from edge.fleet.office import ledger
from edge.fleet.office.ledger import Standing
from edge.fleet.records import GONE, Ack, Batch, ItemRecord, OrderRecord, StoreProfile, from_wire
from edge.fleet.reports import Health, parsed
from edge.fleet.tracks import Track
from edge.menu.model.menu import Item
from edge.sales.model.records import REFUND_PREFIX, Order
from edge.sales.sql.outbox import Kind

T = TypeVar("T")

# A broker that was killed sends no last wills, and comes back with every store still "online".
_SILENT_AFTER = timedelta(minutes=5)
_AGE_IS_ROUNDED = timedelta(seconds=5)

log = logging.getLogger(__name__)


class Member(NamedTuple):
    is_online: bool
    health: Health
    heard_at: datetime
    collected_at: datetime | None

    def takes(self, track: Track) -> bool:
        return track is Track.MODEL or self.health.menus is not None


def members(tx: Tx) -> dict[str, Member]:
    found, lately = {}, now() - _SILENT_AFTER
    for row in tx.execute("SELECT * FROM stores WHERE health NOT NULL ORDER BY id"):
        heard_at = datetime.fromisoformat(row["heard_at"])
        health = values.from_json(row["health"], Health)
        collected_at = values.optional_time(row["collected_at"])
        is_online = bool(row["online"]) and heard_at > lately
        found[row["id"]] = Member(is_online, health, heard_at, collected_at)
    return found


def forget(tx: Tx, store: str) -> bool:
    """Until it reports again. The time keeps out the health that the broker still retains."""
    sql = "UPDATE stores SET health = NULL, heard_at = ? WHERE id = ?"
    return bool(tx.execute(sql, [values.time_text(now()), store]).rowcount)


def set_online(tx: Tx, store: str, is_online: bool) -> None:
    sql = "INSERT INTO stores (id, online) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET online = ?2"
    tx.execute(sql, [store, is_online])


def set_announced(tx: Tx, store: str, profile: StoreProfile) -> None:
    sql = """INSERT INTO stores (id, announced) VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET announced = ?2"""
    tx.execute(sql, [store, values.json_text(profile)])


def announced(tx: Tx) -> dict[str, StoreProfile]:
    """Of the stores in the fleet. One on version 0.1.0 tells its profile only if it shares."""
    rows = tx.execute(
        """SELECT id, coalesce(announced, profile) AS said FROM stores
           WHERE said NOT NULL AND NOT has_left AND (health NOT NULL OR heard_at IS NULL)"""
    )
    return {id: values.from_json(said, StoreProfile) for id, said in rows}


def set_left(tx: Tx, store: str, has_left: bool) -> None:
    tx.execute("UPDATE stores SET has_left = ? WHERE id = ?", [has_left, store])


def have_left(tx: Tx) -> set[str]:
    return {id for (id,) in tx.execute("SELECT id FROM stores WHERE has_left")}


def set_health(tx: Tx, store: str, health: Health, sent_at: datetime) -> Health | None:
    """Gives the health before. An older one, from a broker that lost its latest, is left out."""
    row = tx.execute("SELECT health FROM stores WHERE id = ?", [store]).fetchone()
    times = map(values.time_text, (sent_at, sent_at + _AGE_IS_ROUNDED, now()))
    sql = """INSERT INTO stores (id, health, heard_at) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
        SET health = ?2, heard_at = ?3 WHERE ifnull(heard_at, '') NOT BETWEEN ?4 AND ?5"""
    tx.execute(sql, [store, values.json_text(health), *times])
    return values.from_json(row[0], Health) if row and row[0] else None


def take(tx: Tx, store: str, batch: Batch) -> Ack:
    """Send the ack only once this has been committed."""
    before = tx.execute("SELECT * FROM stores WHERE id = ?", [store]).fetchone()
    if batch.number <= (last := before["last_batch"] if before else 0):
        return Ack(batch.id, False, last)
    if last:
        _set_aside_outdated(tx, before, batch)
    profile, at = values.json_text(batch.profile), values.time_text(now())
    tx.execute(
        """INSERT INTO stores (id, profile, last_batch, collected_at, origin)
           VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
           SET profile = ?2, last_batch = ?3, collected_at = ?4, origin = ?5""",
        [store, profile, batch.number, at, batch.origin],
    )
    _store(tx, store, batch)
    return Ack(batch.id, True, last)


def _set_aside_outdated(tx: Tx, before: sqlite3.Row, batch: Batch) -> None:
    """So that the totals stay the store's own, after it was restored or set up anew."""
    store, last = before["id"], before["last_batch"]
    if values.from_json(before["profile"], StoreProfile).money != batch.profile.money:
        ledger.set_aside(tx, store, Standing.OTHER_CURRENCY)
    is_upgraded = before["origin"] is None and batch.after > 0
    if batch.origin != before["origin"] and not is_upgraded:
        # What another database sent still counts: this one never held it.
        tx.execute("UPDATE stores SET origin_after = ? WHERE id = ?", [last, store])
    elif batch.origin and batch.after < last:
        ledger.set_aside(tx, store, Standing.LOST, max(batch.after, before["origin_after"]))


def _store(tx: Tx, store: str, batch: Batch) -> None:
    poster, gone, rows = ledger.Poster(store, batch.profile), [], []
    for (kind, key), body in {(r.kind, r.key): r.body for r in batch.records}.items():
        if body == GONE:
            gone.append((store, kind, key))
        else:
            data = bytes(body)
            rows.append((store, kind, key, data, batch.number, *poster.posting(kind, data)))
    tx.conn.executemany("DELETE FROM records WHERE store = ? AND kind = ? AND key = ?", gone)
    tx.conn.executemany(
        """INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE
           SET (body, batch, standing, day, part, revenue) = (?4, ?5, ?6, ?7, ?8, ?9)""",
        rows,
    )


def forget_records(tx: Tx, store: str) -> int:
    return tx.execute("DELETE FROM records WHERE store = ?", [store]).rowcount


def profiles(tx: Tx) -> dict[str, StoreProfile]:
    rows = tx.execute("SELECT id, profile FROM stores WHERE profile NOT NULL ORDER BY id")
    return {id: values.from_json(profile, StoreProfile) for id, profile in rows}


def count(tx: Tx, store: str, kind: Kind) -> int:
    sql = "SELECT count(*) FROM records WHERE store = ? AND kind = ?"
    return int(tx.execute(sql, [store, kind]).fetchone()[0])


def sales(tx: Tx, store: str, kind: Kind) -> int:
    """As the store counts them: none that is abandoned, and no refund under its sale's number."""
    (count,) = tx.execute(
        """SELECT ifnull(sum(count), 0) FROM daily_sales WHERE store = ? AND kind = ?
           AND standing IN ('counts', 'unreadable') AND part != 'abandoned'""",
        [store, kind],
    ).fetchone()
    return int(count) - (refunds_under_their_sales(tx, store) if kind is Kind.ORDER else 0)


def refunds_under_their_sales(tx: Tx, store: str) -> int:
    (count,) = tx.execute(
        f"""SELECT count(*) FROM records AS refund INDEXED BY refunds
            WHERE store = ?1 AND part = 'refund' AND standing = 'counts'
            AND (CAST(body AS TEXT) ->> 'is_of_a_copy' OR EXISTS (
                SELECT 1 FROM records INDEXED BY order_numbers WHERE store = ?1 AND kind = 'order'
                AND number = substr(refund.number, {len(REFUND_PREFIX) + 1})
                AND standing = 'counts'))""",
        [store],
    ).fetchone()
    return int(count)


def find(tx: Tx, store: str, kind: Kind, key: object, shape: type[T]) -> T | None:
    sql = "SELECT body FROM records WHERE store = ? AND kind = ? AND key = ?"
    row = tx.execute(sql, [store, kind, str(key)]).fetchone()
    return parsed(row[0], shape) if row else None


def bodies(tx: Tx, store: str, kind: Kind) -> Iterator[bytes]:
    sql = "SELECT body FROM records WHERE store = ? AND kind = ?"
    return (body for (body,) in tx.execute(sql, [store, kind]))


def newest_first(tx: Tx, store: str, kind: Kind, shape: type[T]) -> Iterator[T]:
    """By key, which for an order starts with its business day."""
    sql = "SELECT key, body FROM records WHERE store = ? AND kind = ? ORDER BY key DESC"
    for key, body in tx.execute(sql, [store, kind]):
        try:
            yield decode(body, shape)
        except BadInput as error:
            log.warning("Left out the %s %r of %s: %r", kind, key, store, str(error))


def orders(tx: Tx, store: str) -> Iterator[Order]:
    return (from_wire(order, Order) for order in newest_first(tx, store, Kind.ORDER, OrderRecord))


def items(tx: Tx, store: str) -> list[tuple[Item, str | None]]:
    """Each with its category, or with None if it is not on the menu."""
    records = newest_first(tx, store, Kind.ITEM, ItemRecord)
    return [(from_wire(record.item, Item), record.category) for record in records]


def strata(tx: Tx) -> Iterator[tuple[str, Stratum]]:
    for store in profiles(tx):
        for period in newest_first(tx, store, Kind.PERIOD, list[Stratum]):
            yield from ((store, stratum) for stratum in period)
