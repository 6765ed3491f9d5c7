"""Who gets in: whoever did a moment ago, unless the backup knows that their token was ended."""

from edge.core.wording import short_list
from edge.db import Tx, revocations, values


def tokens(tx: Tx) -> dict[str, bytes]:
    sql = "SELECT name, token_hash FROM devices WHERE token_hash NOT NULL"
    return dict(tx.execute(sql).fetchall())


def carry(live: Tx, tx: Tx, tokens_before: dict[str, bytes]) -> list[str]:
    """Call it once the backup has a row for each device. Gives what changed there, in phrases."""
    passwords_before = _passwords(tx)
    revocations.add(tx, revocations.latest(live))
    ended = set(revocations.latest(tx))
    _carry_devices(live, tx, ended)
    _carry_logins(live, tx, ended)
    revocations.enforce(tx)
    _carry_sign_ins(live, tx)
    revoked, paired = _differences(tokens_before, tokens(tx))
    removed, changed = _differences(passwords_before, _passwords(tx))
    phrases = {
        "the revocation of": revoked,
        "the pairing of": paired,
        "the removal of the login": removed,
        "the new password of": changed,
    }
    return [f"{what} {short_list(names)}" for what, names in phrases.items() if names]


def _carry_devices(live: Tx, tx: Tx, ended: set[bytes]) -> None:
    for row in map(dict, live.execute("SELECT * FROM devices")):
        if not row["token_hash"] or revocations.mark(row["token_hash"]) not in ended:
            changes = ", ".join(f"{column} = :{column}" for column in row if column != "id")
            tx.execute(f"UPDATE devices SET {changes} WHERE name = :name", row)


def _carry_logins(live: Tx, tx: Tx, ended: set[bytes]) -> None:
    rows = live.execute("SELECT * FROM logins").fetchall()
    for row in rows:
        if revocations.mark(row["password_hash"]) not in ended:
            values.insert(tx, "logins", dict(row), "REPLACE")
    if names := [row["name"] for row in rows]:  # with none, nobody could have removed one
        sql = "DELETE FROM logins WHERE name NOT IN (SELECT value FROM json_each(?))"
        tx.execute(sql, [values.json_text(names)])


def _carry_sign_ins(live: Tx, tx: Tx) -> None:
    tx.execute("DELETE FROM sign_ins")
    theirs, ours = _passwords(live), _passwords(tx)
    for row in live.execute("SELECT * FROM sign_ins ORDER BY rowid"):
        if theirs[row["login"]] == ours.get(row["login"]):
            values.insert(tx, "sign_ins", dict(row))


def _passwords(tx: Tx) -> dict[str, bytes]:
    return dict(tx.execute("SELECT name, CAST(password_hash AS BLOB) FROM logins").fetchall())


def _differences(before: dict[str, bytes], after: dict[str, bytes]) -> tuple[list[str], list[str]]:
    """The names that are gone, and those that have a new secret."""
    return sorted(before.keys() - after), sorted(n for n in after if after[n] != before.get(n))
