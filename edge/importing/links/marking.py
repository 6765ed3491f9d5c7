"""Following a till's sold-out marks.

Only a change at the till changes a mark here, and the link lifts only marks of its own. So the
staff can still mark what the till has, or put back what it has not.
"""

from collections.abc import Iterator

from msgspec import structs

from edge.core.names import slug
from edge.db import Db, Tx, restaurant
from edge.importing.links import storing
from edge.importing.links.booking import tidy
from edge.importing.links.model import Connection, SoldOut
from edge.importing.links.storing import Followed, Mark
from edge.menu.model import rules
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.menu.sql import menus


def follow_marks(db: Db, connection: Connection, sold_out: SoldOut) -> None:
    with db.read() as tx:
        before = storing.followed(tx, connection)
        if frozenset(_marks(tx, before, sold_out)) == before.sold_out:
            return
    with db.write() as tx:
        editor = Editor(tx, connection.vendor.brand, restaurant.corrected_now(tx))
        now = frozenset(_marks(tx, before, sold_out))
        for mark in sorted(before.marked - now):
            if _is_kept_off(editor, mark):
                editor.mark(mark.kind, mark.id, None)
        new = {mark for mark in now - before.sold_out if not _is_kept_off(editor, mark)}
        for mark in sorted(new):
            _sell_out(editor, mark, now)
        marked = (before.marked & now) | new
        storing.FOLLOWED.put(tx, structs.replace(before, sold_out=now, marked=marked))


def _marks(tx: Tx, followed: Followed, sold_out: SoldOut) -> Iterator[Mark]:
    menu, names = menus.current(tx), {slug(tidy(name)) for name in sold_out.choices}
    ids = {id for key, id in followed.items.items() if key in sold_out.dishes}
    yield from (Mark("item", id) for id in ids & menu.items.keys())
    yield from (Mark("choice", id) for id, own in menu.choices.items() if slug(own.name) in names)


def _sell_out(editor: Editor, mark: Mark, all_marks: frozenset[Mark]) -> None:
    """Here a mark on the plain size covers the others, but at the till it does not."""
    sizes = editor.menu.with_sizes(mark.id) if mark.kind == "item" else set()
    on_sale = sizes - editor.availability.sold_out - {other.id for other in all_marks}
    editor.mark(mark.kind, mark.id, Until.FURTHER_NOTICE)
    for id in sorted(on_sale):
        editor.put_on_sale(id)


def _is_kept_off(editor: Editor, mark: Mark) -> bool:
    """Until further notice, and still on the menu."""
    found: rules.SoldOut | None = None
    if mark.kind == "item" and mark.id in editor.menu.items:
        found = editor.rules_of(mark.id).sold_out
    elif mark.kind == "choice" and mark.id in editor.menu.choices:
        found = menus.current_rules(editor.tx).choices.get(mark.id)
    return bool(found and not found.for_today)
