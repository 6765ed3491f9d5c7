"""In a chain, a store may make only those changes that head office's next menu would keep."""

from datetime import date
from functools import partial

from edge.core.errors import BadInput
from edge.db import Tx, restaurant
from edge.db.changes import Detail
from edge.menu.model.chain.following import Following, followed_rules
from edge.menu.model.chain.terms import SETTING_WORDS, Setting, sent_rules
from edge.menu.model.menu import Menu
from edge.menu.model.merge import LISTED
from edge.menu.model.rules import MenuRules
from edge.menu.sql import chain
from edge.menu.wording import differences, rule_differences


def require_open(tx: Tx, setting: Setting) -> None:
    if (held := chain.held(tx)) and setting not in held.open:
        what = SETTING_WORDS[setting].lower()
        raise BadInput("setting_held", "head office sets the {what} of this store", what=what)


def require_menu_allowed(tx: Tx, before: Menu, after: Menu) -> None:
    if not (held := chain.held(tx)):
        return
    currency = restaurant.settings(tx).currency

    def undone(menu: Menu) -> list[Detail]:
        return differences(menu, Following(held, menu, held).menu, currency)

    if found := undone(after):
        _refuse_any(found, undone(before))


def require_rules_allowed(tx: Tx, before: MenuRules, after: MenuRules, today: date) -> None:
    if not (held := chain.held(tx)):
        return
    in_force = partial(MenuRules.in_force, today=today, settings=restaurant.settings(tx))

    def undone(rules: MenuRules) -> list[Detail]:
        sides = rules, followed_rules(held, rules, held, in_force)
        return list(
            rule_differences(held.menu, *(sent_rules(in_force(r), held.menu) for r in sides))
        )

    if found := undone(after):
        _refuse_any(found, undone(before))


def _refuse_any(undone: list[Detail], earlier: list[Detail]) -> None:
    """What differed before, as it may after a restore, stands in the way of no other change."""
    for detail in (detail for detail in undone if detail not in earlier):
        if detail.field == LISTED:
            raise BadInput(
                "dish_held",
                "head office keeps {name} on the menu; mark it sold out instead",
                name=detail.subject,
            )
        raise BadInput(
            "value_held",
            "head office sets the {what} of {name}, so nothing was changed",
            what=detail.field,
            name=detail.subject,
        )
