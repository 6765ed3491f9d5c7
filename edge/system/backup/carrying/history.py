"""Sessions, tickets, what cars were shown, weather and the logs. Orders are booked instead."""

from collections import Counter
from typing import Any

from edge.db import Tx, values
from edge.system.backup.carrying import sessions
from edge.system.backup.carrying.ids import Ids, add

_LOGS = ("refused", "changes")
_GROWING = ("sessions", "sequences", "cars")
_CARS_IN_LANES = 200  # which may yet be offered more


class History:
    """`run` does the bulk while uploads go on. A second call looks only at what is new."""

    def __init__(self) -> None:
        self.ids = Ids()
        self.sessions: set[object] = set()
        self._seen = dict.fromkeys(_GROWING, 0)

    def run(self, live: Tx, tx: Tx) -> None:
        self.ids.run(live, tx)
        self.sessions.update(sessions.carry(live, tx, self.ids, self._seen["sessions"]))
        sessions.carry_sequences(live, tx, self.ids, self._seen["sequences"])
        self._carry_cars(live, tx, self._seen["cars"] - _CARS_IN_LANES)
        for table in _GROWING:
            sql = f"SELECT coalesce(max(rowid), 0) FROM {table}"
            self._seen[table] = live.execute(sql).fetchone()[0]
        for row in live.execute("SELECT * FROM photos"):
            values.insert(tx, "photos", dict(row), "IGNORE")

    def finish(self, live: Tx, tx: Tx) -> None:
        """After the last `run`."""
        self._carry_superseded(live, tx)
        for table in _LOGS:
            self._carry_log(live, tx, table)
        for row in live.execute("SELECT * FROM stops"):
            values.insert(tx, "stops", self.ids.row(tx, "stops", row), "IGNORE")
        readings = live.execute("SELECT * FROM weather")
        tx.conn.executemany("INSERT OR IGNORE INTO weather VALUES (?, ?, ?)", readings)
        tx.execute("DELETE FROM tickets")  # the staff's screens know the live ones' serials
        for row in live.execute("SELECT * FROM tickets"):
            values.insert(tx, "tickets", self.ids.row(tx, "tickets", row))

    def _carry_cars(self, live: Tx, tx: Tx, after: int) -> None:
        find = "SELECT serial FROM cars WHERE number = :number AND business_day = :business_day"
        (last,) = tx.execute("SELECT coalesce(max(serial), 0) FROM cars").fetchone()
        for row in map(dict, live.execute("SELECT * FROM cars WHERE serial > ?", [after])):
            ours = tx.execute(find, row).fetchone()
            car = ours[0] if ours else add(tx, "cars", self.ids.row(tx, "cars", row))
            if car > last - _CARS_IN_LANES:
                for offer in live.execute("SELECT * FROM offers WHERE car = ?", [row["serial"]]):
                    values.insert(tx, "offers", dict(offer, car=car), "IGNORE")

    def _carry_superseded(self, live: Tx, tx: Tx) -> None:
        """A record's earlier states are all the live database's, if that has any."""
        rows = [dict(row) for row in live.execute("SELECT * FROM superseded ORDER BY serial")]
        for row in rows:
            if row["kind"] == "session" and row["key"]:
                device, _, id = row["key"].partition("/")
                row["key"] = f"{self.ids.devices.get(int(device), device)}/{id}"
        tx.conn.executemany("DELETE FROM superseded WHERE kind = :kind AND key = :key", rows)
        for row in rows:
            add(tx, "superseded", row)

    def _carry_log(self, live: Tx, tx: Tx, table: str) -> None:
        rows = f"SELECT * FROM {table} ORDER BY serial"
        ours = Counter(_content(dict(row)) for row in tx.execute(rows))
        for row in (self.ids.row(tx, table, row) for row in live.execute(rows)):
            ours[content := _content(row)] -= 1
            if ours[content] < 0:
                add(tx, table, row)


def _content(entry: dict[str, Any]) -> int:
    """Without what differs between two copies of one entry."""
    return hash(tuple((entry | {"serial": 0, "menu": 0}).values()))
