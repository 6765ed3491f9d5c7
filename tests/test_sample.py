"""The demo's restaurant shows what a menu can hold."""

import pytest

from edge import sample
from edge.cli.demo_restaurant import open_restaurant
from edge.core.settings import now
from edge.db import Db, restaurant
from edge.menu.model import calories
from edge.menu.sql import menus


@pytest.mark.slow
def test_the_demos_menu_leaves_nothing_unknown_and_its_special_has_not_ended(tmp_path):
    open_restaurant(tmp_path)
    with Db(tmp_path) as db, db.read() as tx:
        menu, today = menus.current(tx), restaurant.settings(tx).business_day(now())
    assert menu.items[sample.SPECIAL].last_day > today
    assert all(category.role for category in menu.categories)
    assert all(calories.of_item(menu, id) and menu.allergens[id] is not None for id in menu.items)
    assert all(c.allergens is not None and c.translations for c in menu.choices.values())
    assert {group.min for group in menu.groups.values()} == {0, 1}
    assert menu.sizes_of("fries") == ("fries", "fries-large")
