"""What stores have sent: each record once, in its latest state."""

import logging
from collections.abc import Iterator
from typing import TypeVar

from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.core.settings import now
from edge.db import Tx, values
from edge.experiments.model.pooling import Stratum
from edge.fleet.records import GONE, Ack, Batch, ItemRecord, OrderRecord, StoreProfile, from_wire
from edge.menu.model.menu import Item
from edge.sales.model.records import REFUND_PREFIX, Order
from edge.sales.sql.outbox import Kind

T = TypeVar("T")

log = logging.getLogger(__name__)


def take(tx: Tx, store: str, batch: Batch) -> Ack:
    """Send the ack only once this has been committed."""
    row = tx.execute("SELECT last_batch FROM stores WHERE id = ?", [store]).fetchone()
    if batch.number <= (last := row[0] if row else 0):
        return Ack(batch.id, False, last)
    tx.execute(
        """INSERT INTO stores (id, profile, last_batch, collected_at) VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT DO UPDATE SET profile = ?2, last_batch = ?3, collected_at = ?4""",
        [store, values.json_text(batch.profile), batch.number, values.time_text(now())],
    )
    for record in batch.records:
        key = [store, record.kind, record.key]
        if record.body == GONE:
            tx.execute("DELETE FROM records WHERE store = ? AND kind = ? AND key = ?", key)
        else:
            tx.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", [*key, bytes(record.body)])
    return Ack(batch.id, True, last)


def forget(tx: Tx, store: str) -> int:
    return tx.execute("DELETE FROM records WHERE store = ?", [store]).rowcount


def profiles(tx: Tx) -> dict[str, StoreProfile]:
    rows = tx.execute("SELECT id, profile FROM stores WHERE profile NOT NULL ORDER BY id")
    return {id: values.from_json(profile, StoreProfile) for id, profile in rows}


def count(tx: Tx, store: str, kind: Kind) -> int:
    sql = "SELECT count(*) FROM records WHERE store = ? AND kind = ?"
    return int(tx.execute(sql, [store, kind]).fetchone()[0])


def sales(tx: Tx, store: str, kind: Kind) -> int:
    """As the store counts them: none that is abandoned, and no refund under its sale's number."""
    abandoned = """SELECT count(*) FROM records INDEXED BY abandoned_records
        WHERE store = ?1 AND kind = ?2 AND abandoned"""
    under_their_sales = f"""SELECT count(*) FROM records AS refund INDEXED BY refunds
        WHERE store = ?1 AND kind = ?2 AND is_refund AND NOT abandoned
        AND (CAST(body AS TEXT) ->> 'is_of_a_copy' OR EXISTS (
            SELECT 1 FROM records INDEXED BY order_numbers WHERE store = ?1 AND kind = 'order'
            AND number = substr(refund.number, {len(REFUND_PREFIX) + 1})))"""
    left_out = tx.execute(f"SELECT ({abandoned}) + ({under_their_sales})", [store, kind])
    return count(tx, store, kind) - int(left_out.fetchone()[0])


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
