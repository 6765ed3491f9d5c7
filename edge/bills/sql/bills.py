"""Bills, their parties, and which tablet stands on which table."""

import secrets
import sqlite3
from datetime import datetime

from edge.bills.model.bills import Bill, Entry, Merged, Party, Seat, Split
from edge.bills.sql import tickets, versions
from edge.core.errors import NotFound
from edge.db import Tx, restaurant, values

KEPT_CLOSED = 2_000
_LOG_ENTRIES = 200


def open_for(tx: Tx, key: Seat, table: str, menu: int, at: datetime, is_seated: bool) -> Party:
    """A new bill for a new party, which pays the prices of that menu version."""
    row = {
        "table_name": table,
        "opened_at": values.time_text(at),
        "service_rate": usual_service_rate(tx),
        "version": versions.next_of(tx, "bills"),
    }
    digest = tx.execute("SELECT digest FROM menus WHERE version = ?", [menu]).fetchone()
    bill = values.insert(tx, "bills", row)
    party = {"bill": bill, "first_bill": bill, "menu": digest[0] if digest else ""}
    id = values.insert(tx, "parties", party | key._asdict(), "REPLACE")
    if is_seated:
        _seat(tx, id, key)
    tickets.give_to_party(tx, *key, id)
    return _parties(tx, "parties.id = ?", id)[0]


def by_id(tx: Tx, id: int) -> Bill:
    if not (found := _bills(tx, "id = ?", id)):
        raise NotFound("unknown_bill", "there is no such bill", field="id")
    return found[0]


def still_open(tx: Tx, among: set[int] | None = None) -> list[Bill]:
    condition = "closed_at IS NULL AND (? OR id IN (SELECT value FROM json_each(?)))"
    return _bills(tx, condition, among is None, values.json_text(among or []))


def open_ids(tx: Tx) -> set[int]:
    return {id for (id,) in tx.execute("SELECT id FROM bills WHERE closed_at IS NULL")}


def seated_at(tx: Tx, table: str) -> list[Bill]:
    """The table's open bills whose guests have not left, oldest first."""
    found = _bills(tx, "closed_at IS NULL AND table_name = ?", table)
    return [bill for bill in found if not bill.has_left]


def closed_lately(tx: Tx, count: int) -> list[Bill]:
    """Newest first."""
    sql = """SELECT id FROM bills WHERE closed_at NOT NULL AND merged_into IS NULL
             ORDER BY version DESC LIMIT ?"""
    return [by_id(tx, id) for (id,) in tx.execute(sql, [count]).fetchall()]


def service_charged(tx: Tx, start: datetime, end: datetime) -> int:
    """On the sales that count between these times. Merged parties share it by their revenue."""
    sql = """SELECT round(total(share)) FROM (
                 SELECT started_at, abandoned,
                     1.0 * service_charge * revenue / sum(revenue) OVER (PARTITION BY bill) AS share
                 FROM bills CROSS JOIN parties ON bill = bills.id
                 CROSS JOIN sessions ON sessions.device = parties.device AND sessions.id = session
                 WHERE closed_at >= ?1 AND service_charge > 0
             ) WHERE NOT abandoned AND started_at >= ?1 AND started_at < ?2"""
    return int(tx.execute(sql, list(map(values.time_text, (start, end)))).fetchone()[0])


def update(tx: Tx, bill: Bill, entry: Entry | None, **columns: object) -> None:
    log = {"log": values.json_text([*bill.log, entry][-_LOG_ENTRIES:])} if entry else {}
    versions.update(tx, "bills", bill.id, columns | log)


def forget_old(tx: Tx) -> None:
    """Their sessions stay. A ticket that still waits stays too, on no bill."""
    sql = "SELECT id FROM bills WHERE closed_at NOT NULL ORDER BY version DESC LIMIT -1 OFFSET ?"
    own = "party IN (SELECT id FROM parties WHERE bill = ?)"
    for old in map(tuple, tx.execute(sql, [KEPT_CLOSED]).fetchall()):
        tx.execute(f"DELETE FROM tickets WHERE {own} AND +done_at NOT NULL", old)
        tx.execute(f"UPDATE tickets SET party = NULL WHERE {own}", old)
        tx.execute(f"DELETE FROM handovers WHERE {own}", old)
        tx.execute("DELETE FROM parties WHERE bill = ?", old)
        tx.execute("DELETE FROM bills WHERE id = ?", old)


def party_of(tx: Tx, seat: Seat) -> Party | None:
    """The one that sits there, or once did."""
    condition = """parties.id IN (
        SELECT id FROM parties WHERE device = ?1 AND session = ?2
        UNION ALL SELECT party FROM handovers WHERE device = ?1 AND session = ?2
    )"""
    return next(iter(_parties(tx, condition, *seat)), None)


def last_seated_at(tx: Tx, device: int) -> Party | None:
    """Unless that party has finished, or its bill is closed."""
    condition = "seat_device = ? AND is_last_seated AND NOT has_finished AND closed_at IS NULL"
    return next(iter(_parties(tx, condition, device)), None)


def hand_over(tx: Tx, party: Party, device: int | None) -> None:
    """To another tablet, or to none. It gets a new id there, since its own may be taken."""
    if device is None:
        sql = "UPDATE parties SET seat_device = NULL, has_finished = ? WHERE id = ?"
        tx.execute(sql, [party.has_left, party.id])
    else:
        seat = Seat(device, secrets.token_hex(12))
        values.insert(tx, "handovers", seat._asdict() | {"party": party.id})
        _seat(tx, party.id, seat)


def finish(tx: Tx, party: Party) -> None:
    sql = "UPDATE parties SET has_finished = 1 WHERE id = ? AND NOT has_finished"
    if tx.execute(sql, [party.id]).rowcount:
        versions.update(tx, "bills", party.bill, {})


def move_parties(tx: Tx, source: Bill, target: Bill) -> None:
    tx.execute("UPDATE parties SET bill = ? WHERE bill = ?", [target.id, source.id])


def return_parties(tx: Tx, source: Bill) -> None:
    """Those that it had when it was merged, which others may have brought to it."""
    tx.execute(
        """WITH RECURSIVE own (id) AS (
               SELECT ?1 UNION SELECT bills.id FROM own JOIN bills ON merged_into = own.id
           ) UPDATE parties SET bill = ?1 WHERE bill = ?2 AND first_bill IN own""",
        [source.id, source.merged_into],
    )


def table_of(tx: Tx, device: int) -> str:
    sql = "SELECT coalesce(stands_in_for, name) FROM devices WHERE id = ?"
    return str(tx.execute(sql, [device]).fetchone()[0])


def tablets(tx: Tx) -> dict[str, int]:
    """By table. A spare takes the place of the table's own."""
    sql = """SELECT coalesce(stands_in_for, name), id FROM devices
             WHERE role = 'tablet' AND token_hash NOT NULL ORDER BY stands_in_for NOT NULL, id"""
    return dict(tx.execute(sql).fetchall())


def spares(tx: Tx) -> dict[str, str]:
    """By tablet's name, the table that it stands in at."""
    sql = """SELECT name, stands_in_for FROM devices
             WHERE stands_in_for NOT NULL AND token_hash NOT NULL"""
    return dict(tx.execute(sql).fetchall())


def tablet_named(tx: Tx, name: str) -> int:
    sql = "SELECT id FROM devices WHERE name = ? AND role = 'tablet' AND token_hash NOT NULL"
    if not (row := tx.execute(sql, [name]).fetchone()):
        raise NotFound("unknown_tablet", "no tablet is named {name!r}", field="tablet", name=name)
    return int(row[0])


def set_stand_in(tx: Tx, device: int, table: str | None) -> None:
    tx.execute("UPDATE devices SET stands_in_for = NULL WHERE stands_in_for = ?", [table])
    tx.execute("UPDATE devices SET stands_in_for = nullif(?, name) WHERE id = ?", [table, device])
    restaurant.setup_changed(tx)


def usual_service_rate(tx: Tx) -> int:
    return int(tx.execute("SELECT service_rate FROM restaurant").fetchone()[0])


def set_usual_service_rate(tx: Tx, rate: int) -> None:
    tx.execute("UPDATE restaurant SET service_rate = ?", [rate])
    restaurant.setup_changed(tx)


def _seat(tx: Tx, party: int, seat: Seat) -> None:
    sql = "UPDATE parties SET is_last_seated = 0 WHERE seat_device = ? AND is_last_seated"
    for (bill,) in tx.execute(f"{sql} RETURNING bill", [seat.device]).fetchall():
        versions.update(tx, "bills", bill, {})
    tx.execute(
        """UPDATE parties SET seat_device = ?, seat_session = ?, is_last_seated = 1,
           has_finished = 0 WHERE id = ?""",
        [*seat, party],
    )


def _parties(tx: Tx, condition: str, *given: object) -> list[Party]:
    sql = f"""SELECT parties.* FROM parties JOIN bills ON bills.id = bill
              WHERE {condition} ORDER BY first_bill != bill, parties.id"""
    return list(map(_party, tx.execute(sql, given).fetchall()))


def _party(row: sqlite3.Row) -> Party:
    seat = Seat(row["seat_device"], row["seat_session"]) if row["seat_device"] else None
    key = Seat(row["device"], row["session"])
    has_left = bool(row["has_finished"] or (seat and not row["is_last_seated"]))
    return Party(row["id"], row["bill"], key, row["menu"], seat, has_left)


def _bills(tx: Tx, condition: str, *given: object) -> list[Bill]:
    currency = restaurant.settings(tx).currency
    coin = 10 ** (currency.decimals - currency.usual_decimals)
    rows = tx.execute(f"SELECT * FROM bills WHERE {condition} ORDER BY +id", given).fetchall()
    return [_bill(tx, row, coin) for row in rows]


def _bill(tx: Tx, row: sqlite3.Row, coin: int) -> Bill:
    parties = _parties(tx, "bill = ?", row["id"])
    sql = "SELECT id, table_name FROM bills WHERE merged_into = ? ORDER BY id"
    merged = tx.execute(sql, [row["id"]]).fetchall() if len(parties) > 1 else []
    return Bill(
        id=row["id"],
        table=row["table_name"],
        opened_at=datetime.fromisoformat(row["opened_at"]),
        closed_at=values.optional_time(row["closed_at"]),
        merged_into=row["merged_into"],
        service_rate=row["service_rate"],
        coin=coin,
        split=values.from_json(row["split"], Split),
        log=values.from_json(row["log"], tuple[Entry, ...]),
        parties=tuple(parties),
        tickets=tuple(tickets.of_parties(tx, [party.id for party in parties])),
        merged=tuple(Merged(*one) for one in merged),
    )
