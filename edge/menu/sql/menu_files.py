"""What menu files said when they were imported, so that the next one can be compared with it.

A source that begins with `file` is a list from elsewhere, and names its columns. Any other is the
mark of a download.
"""

from typing import NamedTuple

from edge.db import Tx, restaurant, values
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.sql import menus

KEPT = 50
FILE = "file"
_IS_FILE = f"source GLOB '{FILE}*'"


class Imported(NamedTuple):
    source: str
    said: Menu  # its version is the one that was in force afterwards


def last_file(tx: Tx) -> Imported | None:
    return _newest(tx, _IS_FILE)


def last_from(tx: Tx, source: str) -> Imported | None:
    return _newest(tx, "source = ?", source)


def versions_from(tx: Tx, source: str) -> set[int]:
    return {row[0] for row in tx.execute("SELECT menu FROM menu_files WHERE source = ?", [source])}


def last_said_of(tx: Tx, items: set[str]) -> dict[str, Item]:
    """Each of these items as the latest file that listed it had it, if that file is still kept."""
    found: dict[str, Item] = {}
    for (text,) in tx.execute("SELECT categories FROM menu_files ORDER BY serial DESC"):
        if len(found) == len(items):
            break
        listed = Menu(0, menus.from_stored(text)).items
        found = {id: listed[id] for id in items & listed.keys()} | found
    return found


def note(tx: Tx, source: str, stated: tuple[Category, ...]) -> None:
    version = menus.current(tx).version
    last = last_file(tx) if source.startswith(FILE) else last_from(tx, source)
    if last and (last.source, last.said.categories) == (source, stated):
        return
    row = {"source": source, "menu": version, "categories": menus.stored_text(stated)}
    tx.execute(
        f"""DELETE FROM menu_files WHERE serial <= ?
            AND serial IS NOT (SELECT max(serial) FROM menu_files WHERE {_IS_FILE})""",
        [values.insert(tx, "menu_files", row) - KEPT],
    )
    restaurant.setup_changed(tx)


def note_unedited(tx: Tx) -> None:
    """Before an edit. A menu that no file made, such as one built from sales, stands in for one."""
    if not tx.execute(f"SELECT 1 FROM menu_files WHERE {_IS_FILE}").fetchone():
        note(tx, FILE, menus.current(tx).categories)


def go_back(tx: Tx, menu: Menu) -> None:
    """A file that was imported since that version counts as new again."""
    then = _newest(tx, f"{_IS_FILE} AND menu <= ?", menu.version) or Imported(FILE, menu)
    tx.execute(f"DELETE FROM menu_files WHERE menu > ? AND NOT {_IS_FILE}", [menu.version])
    note(tx, then.source, then.said.categories)


def _newest(tx: Tx, condition: str, *given: object) -> Imported | None:
    sql = f"SELECT * FROM menu_files WHERE {condition} ORDER BY serial DESC LIMIT 1"
    if not (row := tx.execute(sql, given).fetchone()):
        return None
    categories = menus.from_stored(row["categories"])
    return Imported(row["source"], Menu(row["menu"], categories))
