"""The serving benchmark's restaurant, with a bar, options and a login for the staff."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.serving import stock
from edge.access import accounts
from edge.access import sql as access_sql
from edge.access.model import Login, Role, new_token
from edge.core.settings import now
from edge.db import Db
from edge.menu.model.allergens import Allergen
from edge.menu.model.menu import Category, CategoryRole, Choice, OptionGroup
from edge.menu.sql import menus

_DRINKS_EVERY, _OPTIONS_EVERY = 4, 3  # categories, and dishes


class Restaurant(NamedTuple):
    folder: Path
    manager: str  # a token
    cookie: str  # of a staff login
    owners_cookie: str


def _group(name: str, fewest: int, most: int, price: int) -> OptionGroup:
    choices = (Choice(f"{name}.{n}", f"{name} {n}", price, ()) for n in range(4))
    return OptionGroup(name, name, fewest, most, tuple(choices))


def _furnished(number: int, category: Category) -> Category:
    groups, allergens = (_group("cooked", 1, 1, 0), _group("extra", 0, 3, 150)), list(Allergen)
    items = (
        replace(
            item,
            options=groups if n % _OPTIONS_EVERY == 0 else (),
            allergens=(allergens[(number + n) % len(allergens)],),
        )
        for n, item in enumerate(category.items)
    )
    role = CategoryRole.DRINK if number % _DRINKS_EVERY == 0 else CategoryRole.MAIN
    return replace(category, items=tuple(items), role=role)


def opened(size: stock.Size, scratch: Path) -> Restaurant:
    folder = stock.copy_of(size, scratch, "data")
    categories = stock.menu_of(size.dishes).categories
    with Db(folder) as db, db.write() as tx:
        menus.publish(tx, tuple(_furnished(*one) for one in enumerate(categories)))
        for login in (Login("owner", Role.MANAGER), Login("staff", Role.STAFF)):
            access_sql.put_login(tx, login, accounts.hash_password(new_token()))
        cookies = [accounts.signed_in(tx, name, now()) for name in ("staff", "owner")]
    return Restaurant(folder, stock.manager_of(folder), *cookies)
