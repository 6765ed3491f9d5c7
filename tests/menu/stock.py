"""Menus that a test puts in place directly."""

from dataclasses import replace

from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Choice, OptionGroup, with_items
from edge.menu.sql import menus

_MAYO = Choice("sauce.mayo", "Mayo", allergens=(Allergen.EGG,))
SAUCE = OptionGroup("sauce", "Sauce", 1, 1, (_MAYO, Choice("sauce.chilli", "Chilli", allergens=())))


def publish(office, categories):
    with office.db.write() as tx:
        menus.publish(tx, categories)


def change_items(office, changes):
    menu = office.menu()
    changed = {id: replace(menu.items[id], **fields) for id, fields in changes.items()}
    publish(office, with_items(menu.categories, changed))


def give_options(office, groups):
    change_items(office, {id: {"options": tuple(own)} for id, own in groups.items()})
