"""What was lately bought together, at the till and at tables."""

from collections import defaultdict

from edge.db import Tx

_NEWEST = {
    "order": """SELECT serial FROM booked_orders WHERE NOT abandoned AND NOT is_refund
                ORDER BY business_day DESC, at DESC LIMIT ?""",
    "session": """SELECT serial FROM booked_sessions WHERE NOT abandoned
                  ORDER BY started_at DESC LIMIT ?""",
}


def recent(tx: Tx, most: int = 2_000) -> list[set[str]]:
    """The items of each of the newest orders, and of as many sessions."""
    found: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    for kind, newest in _NEWEST.items():
        sql = f"SELECT serial, item FROM {kind}_lines WHERE serial IN ({newest}) AND quantity > 0"
        for serial, item in tx.execute(sql, [most]):
            found[kind, serial].add(item)
    return list(found.values())
