"""Fields that several of the menu's forms have, and how each is read."""

from collections.abc import Callable, Mapping
from datetime import date
from urllib.parse import urlencode

from flask import request
from msgspec import Struct

from edge.core.decoding import convert
from edge.core.errors import BadInput
from edge.menu.model import checks
from edge.menu.model.allergens import Allergen, Allergens
from edge.menu.model.lookup import category_called
from edge.menu.model.menu import Menu

Parts = tuple[tuple[str, ...], ...]

NEW_CATEGORY = "+"  # no id has this sign
WHOLE_CATEGORY = "all of "


class Chosen(Struct):
    id: str


class _Ticks(Struct):
    allergens: Allergens


class Placed(Struct, kw_only=True):
    """A dish's category, and when it ends."""

    category: str | None = None
    new_category: str = ""
    ends: str | None = None  # "day", or the date that "Tonight" meant when the page was opened
    last_day: date | None = None

    def category_in(self, menu: Menu) -> str:
        """Its id, or the name of a new one."""
        if self.category not in (None, NEW_CATEGORY):
            return category_called(menu, str(self.category)).id
        if not self.new_category.strip():
            raise BadInput("category_missing", "Choose a category, or name a new one.")
        return self.new_category

    def ending(self, today: date, shown: date | None = None) -> date | None:
        """A "Tonight" that was left as it was must not give a special one more day."""
        if self.ends is None:
            return None
        if self.ends != "day":
            return shown if self.ends == str(shown) else today
        if self.last_day is None:
            raise BadInput("last_day_missing", "Choose its last day.")
        if self.last_day < today and self.last_day != shown:
            raise BadInput("last_day_passed", "{day:%-d %B %Y} has passed.", day=self.last_day)
        return self.last_day


def address(page: str, id: str, **more: object) -> str:
    return f"/console/{page}?{urlencode({'id': id} | more, doseq=True)}"


def dish_names(menu: Menu) -> Callable[[tuple[str, ...]], str]:
    return lambda ids: ", ".join(map(menu.name_of, ids)) or "none"


def allergens(shown: Allergens | None = None, prefix: str = "") -> Allergens | None:
    """Ticking an allergen overrules a "None of these" that was ticked already."""
    ticked = convert({"allergens": request.form.getlist(f"{prefix}allergens")}, _Ticks).allergens
    has_none = bool(request.form.get(f"{prefix}free_of_all"))
    if ticked and has_none and shown != frozenset():
        raise BadInput("allergens_and_none", "Tick either some allergens, or that there are none.")
    if shown and "opened" not in request.form:  # it may never have shown them
        return ticked | shown
    return ticked if ticked or has_none else None


def overruled_ticks() -> Mapping[str, str]:
    """To blank each overruled "None of these" in a form that is sent again."""
    ticked = (name for name in request.form if name.endswith("allergens"))
    return {name.removesuffix("allergens") + "free_of_all": "" for name in ticked}


def as_set(stored: tuple[Allergen, ...] | None) -> Allergens | None:
    return None if stored is None else frozenset(stored)


def parts(menu: Menu) -> Parts:
    """A part with nothing in it is left out."""

    def items(value: str) -> list[str]:
        if value in menu.items or not value.startswith(WHOLE_CATEGORY):
            return [value]
        category = category_called(menu, value.removeprefix(WHOLE_CATEGORY))
        return [i.id for i in category.items if not i.parts and i.id != request.form.get("id")]

    typed = (filter(None, request.form.getlist(f"part.{n}")) for n in range(checks.MEAL_PARTS))
    found = (dict.fromkeys(id for value in part for id in items(value)) for part in typed)
    return tuple(tuple(part) for part in found if part)


def one_line(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None
