"""Sessions, tickets, what cars were shown, weather and the logs. Orders are booked instead."""

from collections import Counter
from typing import Any

from sqlite_utils import Database

from edge.db import values
from edge.system.backup.carrying import sessions
from edge.system.backup.carrying.ids import Ids, add

_LOGS = ("refused", "changes")
_GROWING = ("sessions", "sequences", "cars")
_CARS_IN_LANES = 200  # which may yet be offered more


class History:
    """`catch_up` does the bulk while uploads go on. A second call looks only at what is new."""

    def __init__(self) -> None:
        self.ids = Ids()
        self.sessions: set[object] = set()
        self._seen = dict.fromkeys(_GROWING, 0)

    def catch_up(self, live: Database, db: Database) -> None:
        self.ids.catch_up(live, db)
        self.sessions.update(sessions.carry(live, db, self.ids, self._seen["sessions"]))
        sessions.carry_sequences(live, db, self.ids, self._seen["sequences"])
        self._carry_cars(live, db, self._seen["cars"] - _CARS_IN_LANES)
        for table in _GROWING:
            sql = f"SELECT coalesce(max(rowid), 0) FROM {table}"
            self._seen[table] = live.execute(sql).fetchone()[0]
        for row in live.execute("SELECT * FROM photos"):
            values.insert(db, "photos", dict(row), "IGNORE")

    def finish(self, live: Database, db: Database) -> None:
        """After the last `catch_up`."""
        self._carry_superseded(live, db)
        for table in _LOGS:
            self._carry_log(live, db, table)
        for row in live.execute("SELECT * FROM stops"):
            values.insert(db, "stops", self.ids.row(db, "stops", row), "IGNORE")
        readings = live.execute("SELECT * FROM weather")
        db.conn.executemany("INSERT OR IGNORE INTO weather VALUES (?, ?, ?)", readings)
        db.execute("DELETE FROM tickets")  # the staff's screens know the live ones' serials
        for row in live.execute("SELECT * FROM tickets"):
            values.insert(db, "tickets", self.ids.row(db, "tickets", row))

    def _carry_cars(self, live: Database, db: Database, after: int) -> None:
        find = "SELECT serial FROM cars WHERE number = :number AND business_day = :business_day"
        (last,) = db.execute("SELECT coalesce(max(serial), 0) FROM cars").fetchone()
        for row in map(dict, live.execute("SELECT * FROM cars WHERE serial > ?", [after])):
            ours = db.execute(find, row).fetchone()
            car = ours[0] if ours else add(db, "cars", self.ids.row(db, "cars", row))
            if car > last - _CARS_IN_LANES:
                for offer in live.execute("SELECT * FROM offers WHERE car = ?", [row["serial"]]):
                    values.insert(db, "offers", dict(offer, car=car), "IGNORE")

    def _carry_superseded(self, live: Database, db: Database) -> None:
        """A record's earlier states are all the live database's, if that has any."""
        rows = [dict(row) for row in live.execute("SELECT * FROM superseded ORDER BY serial")]
        for row in rows:
            if row["kind"] == "session" and row["key"]:
                device, _, id = row["key"].partition("/")
                row["key"] = f"{self.ids.devices.get(int(device), device)}/{id}"
        db.conn.executemany("DELETE FROM superseded WHERE kind = :kind AND key = :key", rows)
        for row in rows:
            add(db, "superseded", row)

    def _carry_log(self, live: Database, db: Database, table: str) -> None:
        rows = f"SELECT * FROM {table} ORDER BY serial"
        ours = Counter(_content(dict(row)) for row in db.execute(rows))
        for row in (self.ids.row(db, table, row) for row in live.execute(rows)):
            ours[content := _content(row)] -= 1
            if ours[content] < 0:
                add(db, table, row)


def _content(entry: dict[str, Any]) -> int:
    """Without what differs between two copies of one entry."""
    return hash(tuple((entry | {"serial": 0, "menu": 0}).values()))
