"""What the dish page shows, how its form is read, and how the difference changes the menu."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Self

from flask import request
from msgspec import Meta, structs

from edge.core import limits
from edge.core.decoding import convert
from edge.core.errors import BadInput
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet
from edge.menu.model.edits import categories, dishes, groups
from edge.menu.model.fields import translations_from
from edge.menu.model.hours import tidied
from edge.menu.model.menu import Item, Menu
from edge.menu.model.rules import ItemRules, Pin
from edge.web.console import formats, menu_fields, translations
from edge.web.console.menu_fields import Placed, one_line

_WIDER = {"name", "size", "options"}  # fields of an item that other items may share


class DishValues(ItemRules, frozen=True, kw_only=True):
    """A dish's rules, and the fields of its item that the page shows. Selling out has its own."""

    name: str  # without its size
    size: str | None
    price: int
    cost: int | None
    kcal: int | None = None
    description: str | None
    allergens: frozenset[Allergen] | None
    diets: frozenset[Diet]
    photo: str | None
    last_day: date | None
    translations: dict[str, str]
    category: str
    also_in: frozenset[str]
    options: frozenset[str]

    @classmethod
    def of(cls, menu: Menu, item: Item, own: ItemRules) -> Self:
        home, *others = (category.id for category in categories.listing(menu, item.id))
        shown = {
            "name": one_line(item.size_of or item.name),
            "description": one_line(item.description),
            "translations": translations.of(item),
            "category": home,
            "also_in": others,
            "options": [group.id for group in item.options],
            "sold_out": None,
        }
        return convert(vars(item) | structs.asdict(own) | shown, cls)


class DishForm(Placed, kw_only=True):
    """The fields that need parsing. Any other of `DishValues` is taken as it was posted."""

    id: str
    name: str | None = None
    size: str = ""
    price: str
    cost: str = ""
    description: Annotated[str, Meta(max_length=limits.DESCRIPTION_LENGTH)] = ""
    allergens: tuple[Allergen, ...] = ()
    diets: tuple[Diet, ...] = ()
    also_in: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    options_for_sizes: bool = False
    no_photo: bool = False
    new_photo: str | None = None  # its id, once it is stored
    hours: Annotated[str, Meta(max_length=1000)] = ""
    position: Annotated[int, Meta(ge=1, le=limits.MENU_DISHES)] | None = None
    until: date | None = None
    suggest: bool = False
    pairings: tuple[str, ...] = ()

    def values(self, opened: DishValues, menu: Menu, today: date) -> DishValues:
        is_moved = self.category not in (None, opened.category)
        parsed = {
            "name": " ".join((self.name or opened.name).split()),
            "size": one_line(self.size) if "size" in request.form else opened.size,
            "price": formats.price(self.price),
            "cost": formats.price(self.cost) if self.cost.strip() else None,
            "description": one_line(self.description),
            "allergens": menu_fields.allergens(opened.allergens),
            "photo": self.new_photo or (None if self.no_photo else opened.photo),
            "last_day": self.ending(today, opened.last_day),
            "translations": translations.posted(opened.translations),
            "category": self.category_in(menu) if is_moved else opened.category,
            "hours": tidied(self.hours.splitlines()),
            "pin": self._pin(),
            "pairings": self.pairings,
            "sold_out": None,
        }
        ticks = {"diets": self.diets, "also_in": self.also_in, "options": self.options}
        plain = {name: text for name, text in request.form.items() if text}
        return convert(plain | ticks | parsed, DishValues)

    def _pin(self) -> Pin | None:
        if self.position is None and (self.until or self.suggest):
            raise BadInput(
                "pin_without_position", "Give the pin a position, or clear its other two fields."
            )
        return Pin(self.position, self.until, self.suggest) if self.position else None


def changed_menu(
    menu: Menu, id: str, changed: Mapping[str, Any], values: DishValues, options_for_sizes: bool
) -> Menu:
    """`changed` has those of `values` that differ from the menu."""
    own = {name: changed[name] for name in (changed.keys() - _WIDER) & vars(menu.items[id]).keys()}
    if "translations" in own:
        own["translations"] = translations_from(values.translations)
    menu = dishes.change(menu, id, **own)
    if "name" in changed:
        menu = dishes.rename(menu, id, values.name)
    if "size" in changed:
        menu = dishes.rename_size(menu, id, values.size)
    if changed.keys() & {"category", "also_in"}:
        others = (category.id for category in menu.categories if category.id in values.also_in)
        menu = dishes.list_in(menu, id, [values.category, *others])
    sizes = [size.id for size in dishes.sizes_of(menu, id)] if options_for_sizes else [id]
    had = {group.id for group in menu.items[id].options}
    for group in sorted(values.options - had):
        menu = groups.attach(menu, group, sizes)
    for group in had - values.options:
        menu = groups.detach(menu, group, sizes)
    return menu
