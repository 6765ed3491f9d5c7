"""Replacing the whole menu, by a file's or by an earlier one. Each makes a new version."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from edge.core.errors import NotFound, Outdated
from edge.db import Tx, item_ids, restaurant
from edge.db.changes import Detail
from edge.experiments import margins
from edge.importing.catalogue import Catalogue
from edge.menu.editing import details_of, following
from edge.menu.editing.saving import publish
from edge.menu.model import checks, later_allergens
from edge.menu.model.allergens import Allergens
from edge.menu.model.menu import Category, Menu, with_items
from edge.menu.model.rules import passed_on
from edge.menu.service import Editor
from edge.menu.sql import menu_files, menus, photos


def replace_menu(
    editor: Editor,
    categories: tuple[Category, ...],
    new_ids: dict[str, str],
    what: str,
    keep_marks: bool = False,
) -> list[str]:
    """History and rules follow `new_ids`. Returns the categories whose rules are gone, by name.

    A dish that returns is on sale, unless it is to `keep_marks`.
    """
    tx, before, after = editor.tx, editor.menu, Menu(0, categories)
    margins.require_kept(tx, before, after)
    checks.require_valid(before, after)
    details = details_of(editor.settings.currency, before, after, new_ids)
    if not keep_marks:
        details += following.put_back_on_sale(editor, before, after, new_ids.values())
    publish(editor, after, what, details)
    if new_ids:
        item_ids.begin(tx, new_ids)
    rules = menus.current_rules(tx)
    gone = menus.last_items_of(tx, rules.categories.keys() - {c.id for c in categories})
    menus.put_rules(tx, passed := passed_on(rules, before, after, new_ids, gone))
    inherited = [own for id, own in passed.categories.items() if id not in rules.categories]
    closed = (category for category in before.categories if category.id in gone)
    return [category.name for category in closed if rules.categories[category.id] not in inherited]


@dataclass(frozen=True)
class WayBack:
    then: Menu
    after: Menu
    new_ids: dict[str, str]
    details: list[Detail]
    later_allergens: dict[
        str, Allergens
    ]  # by item or choice: added since, so they stay unless asked
    lost_photos: list[str]  # the dishes whose photo of that time is no longer kept
    sold_out: list[str]  # what comes back, and is still marked so

    def name_of(self, id: str) -> str:
        return later_allergens.name_of(self.after, id)

    @property
    def digest(self) -> str:
        later = {id: sorted(allergens) for id, allergens in self.later_allergens.items()}
        return hashlib.sha256(repr((self.details, later)).encode()).hexdigest()[:16]


def way_back(tx: Tx, version: int | None, take_off: Collection[str] = ()) -> WayBack:
    """By default to the version before. What is in `take_off` loses its later allergens."""
    current, listings, stored = menus.current(tx), menus.last_listings(tx), photos.ids(tx)
    then = menus.by_version(tx, version or current.version - 1)
    if version and not then.version:
        raise NotFound("menu_not_kept", "menu {version} is not kept", version=version)
    if not then.version:
        raise NotFound("no_earlier_menu", "there is no earlier menu")
    new_ids = Catalogue(current, menus.known_items(tx)).new_ids_among(then.items.values())
    latest = {new_ids.get(id, id): item for id, item in listings.items()}
    lost = {
        id: replace(item, photo=latest[id].photo if id in latest else None)
        for id, item in then.items.items()
        if item.photo and item.photo not in stored
    }
    listed = {new_ids.get(id, id) for id in current.items}
    later = later_allergens.of_items(then, latest, listed)
    later |= later_allergens.of_choices(then, latest, menus.last_choices(tx))
    staying = {id: allergens for id, allergens in later.items() if id not in take_off}
    after = later_allergens.adding(Menu(0, with_items(then.categories, lost)), staying)
    details = details_of(restaurant.settings(tx).currency, current, after, new_ids)
    marked = following.sold_out_returners(tx, current, after, new_ids.values())
    return WayBack(then, after, new_ids, details, later, [i.name for i in lost.values()], marked)


def go_back(
    editor: Editor,
    version: int | None,
    take_off: Collection[str] = (),
    previewed: str | None = None,
) -> WayBack:
    """`previewed` is the digest of the way back that the user agreed to."""
    if previewed and previewed != way_back(editor.tx, version).digest:
        raise Outdated(
            "way_back_outdated", "The menu has changed since this page was opened. Check it again."
        )
    if (way := way_back(editor.tx, version, take_off)).details:
        what = f"Went back to menu {way.then.version}.{following.still_sold_out(way.sold_out)}"
        replace_menu(editor, way.after.categories, way.new_ids, what, keep_marks=True)
        menu_files.go_back(editor.tx, way.then)
    return way
