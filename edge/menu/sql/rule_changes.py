"""The old and new values of a change to the rules, kept with its entry in the log."""

from edge.db import Tx, changes, values
from edge.menu.model.rules import MenuRules
from edge.menu.model.undoing_rules import differing


def note(tx: Tx, before: MenuRules, after: MenuRules) -> None:
    """For the entry that was logged last."""
    both = values.json_text(differing(before, after))
    tx.execute("UPDATE changes SET rules = ? WHERE serial = ?", [both, changes.last_serial(tx)])


def find(tx: Tx, serial: int) -> tuple[MenuRules, MenuRules] | None:
    row = tx.execute("SELECT rules FROM changes WHERE serial = ?", [serial]).fetchone()
    return values.from_json(row[0], tuple[MenuRules, MenuRules]) if row and row[0] else None


def last_about(tx: Tx, id: str, after: int) -> int | None:
    """The latest later entry that changed the rules of this item, category or choice."""
    sql = "SELECT max(serial) FROM changes WHERE serial > ? AND instr(rules, ?)"
    serial: int | None = tx.execute(sql, [after, f"{values.json_text(id)}:"]).fetchone()[0]
    return serial
