"""The owner's rules follow a menu that has changed its shape."""

from collections.abc import Collection, Mapping

from msgspec import structs

from edge.core.wording import short_list
from edge.db import Tx, restaurant
from edge.db.changes import Detail
from edge.menu.model.edits import categories
from edge.menu.model.menu import Menu
from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules, Rules, passed_on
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
    tx: Tx, before: Menu, after: Menu, renumbered: Collection[str] = ()
) -> list[str]:
    """The names of what joins the menu with a sold-out mark from its earlier time there."""
    settings, rules = restaurant.settings(tx), menus.current_rules(tx)
    today = settings.business_day(restaurant.corrected_now(tx))
    rules = rules.in_force(today, settings)
    items, choices, homes = _joining(rules, before, after, renumbered)
    return [
        *(name for id, name in items.items() if rules.items.get(id, ItemRules()).sold_out),
        *(name for id, name in choices.items() if id in rules.choices),
        *(name for id, name in homes.items() if rules.categories.get(id, CategoryRules()).sold_out),
    ]


def still_sold_out(names: list[str]) -> str:
    return f" Still marked sold out: {short_list(names)}." if names else ""


def put_back_on_sale(
    editor: Editor, before: Menu, after: Menu, renumbered: Collection[str] = ()
) -> list[Detail]:
    """Whoever adds a dish, a choice or a category again means to sell it."""

    def unmarked(rules: Mapping[str, Rules], ids: Collection[str]) -> dict[str, Rules]:
        return {id: structs.replace(rules[id], sold_out=None) for id in ids if id in rules}

    names = sold_out_returners(editor.tx, before, after, renumbered)
    rules = menus.current_rules(editor.tx)
    items, choices, homes = _joining(rules, before, after, renumbered)
    marks = {id: mark for id, mark in rules.choices.items() if id not in choices}
    rules = structs.replace(rules, choices=marks).with_items(unmarked(rules.items, items))
    menus.put_rules(editor.tx, rules.with_categories(unmarked(rules.categories, homes)))
    return [Detail(name, "sold out", "yes", "no") for name in names]


def _joining(
    rules: MenuRules, before: Menu, after: Menu, renumbered: Collection[str]
) -> list[dict[str, str]]:
    """Names by id: of the items, the choices and the categories that are new."""
    known = {*(c.id for c in before.categories), *categories.renamed(before, after).values()}
    listed = {*before.items, *renumbered}
    items = {id: item.name for id, item in after.items.items() if id not in listed}
    return [
        items | _back_by_name(rules.items.keys() - listed - items.keys(), before, after),
        {id: choice.name for id, choice in after.choices.items() if id not in before.choices},
        {c.id: c.name for c in after.categories if c.id not in known},
    ]


def _back_by_name(retired: Collection[str], before: Menu, after: Menu) -> dict[str, str]:
    """A retired dish's rules cover the sizes of its name, so it returns with the first of them."""
    gone = (id for id in sorted(retired) if before.with_sizes(id) == {id})
    return {id: after.name_of(min(ids)) for id in gone if (ids := after.with_sizes(id) - {id})}
