"""What menu files said when they were imported, so that the next one can be compared with it.

A source that begins with `file` is a list from elsewhere, and names its columns. Any other is the
mark of a download.
"""

from typing import NamedTuple

from sqlite_utils import Database

from edge.db import restaurant, values
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.sql import menus

KEPT = 50
FILE = "file"
_IS_FILE = f"source GLOB '{FILE}*'"


class Imported(NamedTuple):
    source: str
    said: Menu  # its version is the one that was in force afterwards


def last_file(db: Database) -> Imported | None:
    return _newest(db, _IS_FILE)


def last_from(db: Database, source: str) -> Imported | None:
    return _newest(db, "source = ?", source)


def versions_from(db: Database, source: str) -> set[int]:
    return {row[0] for row in db.execute("SELECT menu FROM menu_files WHERE source = ?", [source])}


def last_said_of(db: Database, items: set[str]) -> dict[str, Item]:
    """Each of these items as the latest file that listed it had it, if that file is still kept."""
    found: dict[str, Item] = {}
    for (text,) in db.execute("SELECT categories FROM menu_files ORDER BY serial DESC"):
        if len(found) == len(items):
            break
        said = Menu(0, values.from_json(text, tuple[Category, ...])).items
        found = {id: said[id] for id in items & said.keys()} | found
    return found


def note(db: Database, source: str, said: tuple[Category, ...]) -> None:
    version = menus.current(db).version
    last = last_file(db) if source.startswith(FILE) else last_from(db, source)
    if last and (last.source, last.said.categories) == (source, said):
        return
    row = {"source": source, "menu": version, "categories": values.json_text(said)}
    db.execute(
        f"""DELETE FROM menu_files WHERE serial <= ?
            AND serial IS NOT (SELECT max(serial) FROM menu_files WHERE {_IS_FILE})""",
        [values.insert(db, "menu_files", row) - KEPT],
    )
    restaurant.setup_changed(db)


def note_unedited(db: Database) -> None:
    """Before an edit. A menu that no file made, such as one built from sales, stands in for one."""
    if not db.execute(f"SELECT 1 FROM menu_files WHERE {_IS_FILE}").fetchone():
        note(db, FILE, menus.current(db).categories)


def go_back(db: Database, menu: Menu) -> None:
    """A file that was imported since that version counts as new again."""
    then = _newest(db, f"{_IS_FILE} AND menu <= ?", menu.version) or Imported(FILE, menu)
    db.execute(f"DELETE FROM menu_files WHERE menu > ? AND NOT {_IS_FILE}", [menu.version])
    note(db, then.source, then.said.categories)


def _newest(db: Database, condition: str, *given: object) -> Imported | None:
    sql = f"SELECT * FROM menu_files WHERE {condition} ORDER BY serial DESC LIMIT 1"
    if not (row := db.execute(sql, given).fetchone()):
        return None
    categories = values.from_json(row["categories"], tuple[Category, ...])
    return Imported(row["source"], Menu(row["menu"], categories))
