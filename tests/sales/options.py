"""A menu with options and a meal, and lines that pick from it."""

from dataclasses import replace

from edge.menu.model.menu import Choice, OptionGroup, with_items
from edge.menu.model.options import Picked
from edge.menu.sql import menus
from tests.support import line

CHEESE, PLAIN = Picked("extras.cheese", "Cheese", 150), Picked("extras.no-onions", "No onions")
COLA = Picked("cola", "Cola")


def change(office, item, **fields):
    with office.db.write() as tx:
        menu = menus.current(tx)
        menus.publish(tx, with_items(menu.categories, {item: replace(menu.items[item], **fields)}))


def offer(office, *picks):
    """The burger gets these extras, and the wrap becomes a meal with a drink."""
    group = OptionGroup("extras", "Extras", 0, len(picks), tuple(Choice(*p) for p in picks))
    change(office, "burger", options=(group,))
    change(office, "wrap", parts=(("cola", "shake"),))


def burger(*picks, quantity=1, price=None):
    return line("burger", quantity, price) | {"options": [picked.id for picked in picks]}


def meal():
    return line("wrap") | {"choices": ["cola"]}
