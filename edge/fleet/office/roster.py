"""The stores that head office has heard from, and what each reported last."""

from datetime import datetime, timedelta
from typing import NamedTuple

from edge.core.settings import now
from edge.db import Tx, values
from edge.fleet.reports import Health

# A broker that was killed sends no last wills, and comes back with every store still "online".
_SILENT_AFTER = timedelta(minutes=5)
_AGE_IS_ROUNDED = timedelta(seconds=5)


class Member(NamedTuple):
    is_online: bool
    health: Health
    heard_at: datetime
    collected_at: datetime | None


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


def set_health(tx: Tx, store: str, health: Health, sent_at: datetime) -> Health | None:
    """Gives the health before. An older one, from a broker that lost its latest, is left out."""
    row = tx.execute("SELECT health FROM stores WHERE id = ?", [store]).fetchone()
    tx.execute(
        """INSERT INTO stores (id, health, heard_at) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
           SET health = ?2, heard_at = ?3 WHERE ifnull(heard_at, '') NOT BETWEEN ?4 AND ?5""",
        [
            store,
            values.json_text(health),
            *map(values.time_text, (sent_at, sent_at + _AGE_IS_ROUNDED, now())),
        ],
    )
    return values.from_json(row[0], Health) if row and row[0] else None
