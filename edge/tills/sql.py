"""The feed's set-up, and its orders among the stored ones."""

from datetime import datetime

from edge.db import Tx, restaurant, values
from edge.tills.model.setup import FeedSetup

DEVICE = "Till feed"  # the source that its orders name
_LOOKED_AT = 20_000


def setup(tx: Tx) -> FeedSetup:
    row = tx.execute("SELECT setup FROM till_feed").fetchone()
    return values.from_json(row[0], FeedSetup) if row else FeedSetup()


def put_setup(tx: Tx, new: FeedSetup) -> None:
    values.insert(tx, "till_feed", {"id": 1, "setup": values.json_text(new)}, "REPLACE")
    restaurant.setup_changed(tx)


def latest_orders(tx: Tx, limit: int) -> list[tuple[str, datetime, datetime]]:
    """The number of each, its time by the till and when it arrived. The oldest comes first."""
    rows = tx.execute(
        """SELECT number, stated_at, received_at FROM booked_orders
           WHERE serial > (SELECT max(serial) FROM orders) - ? AND stated_at NOT NULL
           AND device = (SELECT id FROM devices WHERE name = ?) ORDER BY serial DESC LIMIT ?""",
        [_LOOKED_AT, DEVICE, limit],
    ).fetchall()
    read = datetime.fromisoformat
    return [(number, read(stated), read(arrived)) for number, stated, arrived in reversed(rows)]
