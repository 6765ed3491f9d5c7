"""At a store, what head office holds of its menu."""

from functools import lru_cache

from msgspec import Struct

from edge.db import Tx, values
from edge.db.notes import Note
from edge.menu.model.allergens import Allergen
from edge.menu.model.chain.terms import Held
from edge.menu.model.menu import Menu
from edge.menu.model.rules import MenuRules
from edge.menu.sql import stored


class StoredHeld(Struct, frozen=True):
    categories: list[stored.StoredCategory]
    rules: MenuRules
    open: frozenset[str]
    added: dict[str, frozenset[Allergen]] = {}

    @classmethod
    def of(cls, held: Held) -> "StoredHeld":
        return cls(stored.records(held.menu.categories), held.rules, held.open, dict(held.added))

    def opened(self) -> Held:
        menu = Menu(0, stored.from_records(self.categories))
        return Held(menu, self.rules, self.open, self.added)


HELD = Note("chain menu", StoredHeld)
# Those of head office's menus, in force or to come. No edit clears them away as unused.
PHOTOS = Note("chain photos", frozenset[str])


def held(tx: Tx) -> Held | None:
    return _opened(text) if (text := HELD.text(tx)) else None


@lru_cache(maxsize=1)  # every edit asks
def _opened(text: str) -> Held:
    return values.from_json(text, StoredHeld).opened()
