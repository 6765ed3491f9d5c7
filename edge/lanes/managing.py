"""What a manager sees and sets: which dish each of the till's products is, and the tax."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.core.errors import BadInput, NotFound
from edge.db import Tx, item_ids
from edge.lanes import sql
from edge.lanes.model.lines import Label
from edge.lanes.model.matching import Matcher, MenuIndex, key_of
from edge.lanes.model.tax import Tax
from edge.menu.model.edits import dishes
from edge.menu.model.menu import Item
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.sales.model.records import stand_in_id

MOST_MAPPED = 5_000


class State(StrEnum):
    """`waiting`: it matches nothing. `matched`: by its PLU or its spelling. `mapped`: by a
    manager. `ignored`: a manager has said that it is not a menu item.
    """

    WAITING = "waiting"
    MATCHED = "matched"
    MAPPED = "mapped"
    IGNORED = "ignored"


class TillItem(Struct):
    """A product that the till does not call by a menu item's own id or name."""

    id: Annotated[str, doc("Its id in this list.")]
    plu: Annotated[str | None, doc("The till's code. Null if it sent none.")]
    name: Annotated[str | None, doc("The till's name. Null if it sent none.")]
    price: Annotated[int | None, doc("For one, as the till stated it. Null if it never did.")]
    sold: Annotated[int, doc("Portions that are stored under the till's name.")]
    seen_at: Annotated[datetime, doc("When it was first seen, or last sold unmatched.")]
    state: Annotated[State, doc("What is known of it.")]
    item: Annotated[str | None, doc("The menu item that it counts as. Null: none.")]
    proposals: Annotated[list[str], doc("Ids of items that it may be, the likeliest first.")] = []

    @property
    def label(self) -> Label:
        return Label(self.plu or "", self.name or "")


def listed(tx: Tx, matcher: Matcher) -> list[TillItem]:
    def entry(id: str, seen: sql.Sighting) -> TillItem:
        (plu, name), match = seen.label, matcher.of_label(seen.label)
        if matcher.as_mapped(seen.label):
            state = State.MAPPED if match.item else State.IGNORED
        else:
            state = State.MATCHED if match.item else State.WAITING
        details = seen.price, seen.sold, seen.seen_at
        return TillItem(id, plu or None, name or None, *details, state, match.item)

    return [entry(id, seen) for id, seen in sql.sightings(tx).items()]


def map_to(editor: Editor, label: Label, item: str | None, corrects: bool = False) -> str:
    """No `item` means that it is not a menu item. Gives the sentence for the log.

    If it `corrects` what the product has counted as, the sales that went to a dish move too.
    """
    tx, mapped = editor.tx, {key_of(label): item for label, item in sql.mapped(editor.tx)}
    if not any(label):
        raise BadInput("no_plu_or_name", "give the till's PLU or its name", field="name")
    if len(mapped) >= MOST_MAPPED and key_of(label) not in mapped:
        raise BadInput("many_mappings", "at most {n:,} can be mapped", field="name", n=MOST_MAPPED)
    what = f"is {dishes.item(editor.menu, item).name}" if item else "is not a menu item"
    sentence = f"The till's {_called(label)} {what}."
    if mapped.get(key_of(label), "") != item:
        imported_as = sql.off_the_menu(tx, editor.menu).get(key_of(label).name)
        sql.note(tx, [sql.Sighting(label, None, editor.now, stored_as=imported_as)])
        sql.set_item(tx, sql.id_of(label), item)
        _move_earlier_sales(tx)
        editor.log(sentence)
    if corrects and _correct_sales(editor, label, item):
        editor.log(moved := f"Moved the earlier sales of the till's {_called(label)}.")
        return f"{sentence} {moved}"
    return sentence


def take_plus(editor: Editor, plus: Mapping[str, str]) -> None:
    """By item, from a menu file that has other ids too. An empty one is none."""
    sql.set_plus(editor.tx, plus, editor.now)
    _move_earlier_sales(editor.tx)


def forget(editor: Editor, id: str) -> str:
    if (seen := sql.sightings(editor.tx).get(id)) is None:
        raise NotFound("unknown_till_item", "the till's list has no such entry", field="id")
    sql.unmap(editor.tx, id)
    editor.log(sentence := f"Forgot what the till's {_called(seen.label)} is.")
    return sentence


def set_tax(editor: Editor, tax: Tax) -> None:
    if (before := sql.tax(editor.tx)) != tax:
        sql.set_tax(editor.tx, tax)
        editor.log(f"Changed the cashier's tax from {before} to {tax}.")


def items_by_till_name(tx: Tx) -> dict[Label, str]:
    """So that an import reads a till's export as the lanes read its lines.

    By `key_of` a label, and of its name alone, since many exports have no PLUs.
    """
    if not (seen := sql.sightings(tx)):
        return {}
    matcher, found = _matcher(tx), defaultdict(set)
    for label, stored_as in ((each.label, each.stored_as) for each in seen.values()):
        plu, name = key_of(label)
        is_own_name = name and not matcher.index.with_name(label.name)
        sent_as_id = stored_as if is_own_name and stored_as == label.name else None
        for key in (Label(plu, name), Label("", name)) if is_own_name else (Label(plu, name),):
            found[key].add(matcher.of_label(label).item or sent_as_id)
    return {key: item for key, items in found.items() if len(items) == 1 for item in items if item}


def _correct_sales(editor: Editor, label: Label, item: str | None) -> bool:
    tx, name = editor.tx, label.name or label.plu
    id = item or stand_in_id(name)
    if (moved := sql.move_sales(tx, label, id)) and not item:
        menus.remember(tx, [Item(id, name, 0)])
        sql.note(tx, [sql.Sighting(label, None, editor.now, stored_as=id)])
    return bool(moved)


def _move_earlier_sales(tx: Tx) -> None:
    """What was stored under the till's name becomes the dish's. A real dish keeps its sales."""
    matcher, meanings = _matcher(tx), defaultdict(set)
    for seen in sql.sightings(tx).values():
        if seen.stored_as and seen.stored_as not in matcher.menu.items:
            meanings[seen.stored_as].add(matcher.of_label(seen.label).item)
    successors = {
        old: new
        for old, items in meanings.items()
        if len(items) == 1 and (new := items.pop()) and not sql.has_left_the_menu(tx, old)
    }
    for old in successors:
        sql.forget_stand_in(tx, old)
    if successors:
        item_ids.begin(tx, successors)


def _matcher(tx: Tx) -> Matcher:
    return Matcher(MenuIndex.of(menus.current(tx)), sql.mapped(tx))


def _called(label: Label) -> str:
    plu, name = label
    return f"“{name}” (PLU {plu})" if plu and name else f"“{name}”" if name else f"PLU {plu}"
