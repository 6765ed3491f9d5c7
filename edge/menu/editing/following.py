"""The owner's rules follow a menu that has changed its shape."""

from collections.abc import Collection, Mapping

from msgspec import structs

from edge.db.changes import Detail
from edge.menu.model.edits import categories
from edge.menu.model.menu import Menu
from edge.menu.model.rules import CategoryRules, passed_on
from edge.menu.service import Editor
from edge.menu.sql import menus


def pass_rules_on(editor: Editor, before: Menu, after: Menu) -> None:
    """After an edit. A renamed category takes its rules along."""
    rules = menus.current_rules(editor.tx)
    for old, new in categories.renamed(before, after).items():
        own = rules.categories.get(old, CategoryRules())
        rules = rules.with_categories({old: CategoryRules(), new: own})
    menus.put_rules(editor.tx, passed_on(rules, before, after, {}, {}))


def sold_out_returners(
    editor: Editor, before: Menu, after: Menu, renumbered: Collection[str] = ()
) -> Mapping[str, str]:
    """By id, the names of items and choices that join the menu with an earlier sold-out mark."""
    today = editor.settings.business_day(editor.now)
    rules = menus.current_rules(editor.tx).in_force(today, editor.settings)
    marked = [*(id for id, own in rules.items.items() if own.sold_out), *rules.choices]
    listed, earlier = after.items | after.choices, {*before.items, *before.choices, *renumbered}
    return {id: listed[id].name for id in marked if id in listed and id not in earlier}


def put_back_on_sale(
    editor: Editor, before: Menu, after: Menu, renumbered: Collection[str] = ()
) -> list[Detail]:
    """Whoever adds a dish again means to sell it."""
    back = sold_out_returners(editor, before, after, renumbered)
    rules = menus.current_rules(editor.tx)
    items = {id: structs.replace(r, sold_out=None) for id, r in rules.items.items() if id in back}
    choices = {id: mark for id, mark in rules.choices.items() if id not in back}
    menus.put_rules(editor.tx, structs.replace(rules, choices=choices).with_items(items))
    return [Detail(name, "sold out", "yes", "no") for name in back.values()]
