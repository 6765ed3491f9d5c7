"""An item and its option groups, as a manager's program sends and reads them."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Any, Self

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from edge.core import limits
from edge.core.decoding import Id, Strict, doc
from edge.core.errors import BadInput
from edge.core.names import slug
from edge.menu.model.allergens import Allergen, allergens_in
from edge.menu.model.diets import Diet
from edge.menu.model.edits import categories, groups
from edge.menu.model.menu import Choice, Item, Menu, OptionGroup, Translation

PHOTOS = "/v1/photos/"

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_LENGTH)]
Money = Annotated[int, Meta(ge=0, le=limits.PRICE)]
Count = Annotated[int, Meta(ge=0, le=limits.GROUP_CHOICES)]
Position = Annotated[int, Meta(ge=1, le=limits.MENU_DISHES)]
Ids = Annotated[tuple[Id, ...], Meta(max_length=limits.MENU_DISHES)]
Text = Annotated[str, Meta(max_length=limits.DESCRIPTION_LENGTH)]
Words = Annotated[tuple[Name, ...], Meta(max_length=50)]
Language = Annotated[str, Meta(pattern=r"^[a-z]{2}(-[A-Za-z0-9]{2,4})?$", max_length=7)]


class Translated(Strict, frozen=True):
    """Text in another language."""

    name: Annotated[str | None, doc("The translated name.")] = None
    description: Annotated[Text | None, doc("The translated description of an item.")] = None


Translations = dict[Language, Translated]
_TRANSLATIONS = doc("By language code, such as fr. They replace all that it had.")
_ALLERGENS = doc("As people write them. Empty: it has none. Null: unknown.")


class Edit(Strict, frozen=True, kw_only=True):
    def given(self, *names: str) -> dict[str, Any]:
        """Those of these keys that were sent, as the menu holds them."""
        sent = {name: value for name in names if (value := getattr(self, name)) is not UNSET}
        return {name: _READERS.get(name, _as_sent)(value) for name, value in sent.items()}


class ChoiceEdit(Edit, frozen=True, kw_only=True):
    """A choice. What is left out stays as it is in the choice with that id, or else that name."""

    id: Annotated[Id | None, doc("With it, a choice can be renamed.")] = None
    name: Annotated[Name | UnsetType, doc("Its name.")] = UNSET
    price: Annotated[Money | UnsetType, doc("What it adds, in minor units.")] = UNSET
    allergens: Annotated[Words | UnsetType | None, _ALLERGENS] = UNSET
    translations: Annotated[Translations | UnsetType | None, _TRANSLATIONS] = UNSET
    available: Annotated[bool | None, doc("Ignored, so that a menu's choice can be sent.")] = None
    obstacle: Annotated[str | None, doc("Ignored, like `available`.")] = None

    def choice(self, known: tuple[Choice, ...]) -> Choice:
        given = self.given("name", "price", "allergens", "translations")
        named = (c for c in known if not self.id and slug(c.name) == slug(given.get("name", "")))
        old = next((c for c in known if c.id == self.id), None) or next(named, Choice("", ""))
        return replace(old, id=self.id or "", **given)


class GroupEdit(Edit, frozen=True, kw_only=True):
    """An option group. What is left out stays as it is in the group with that id."""

    id: Annotated[Id | None, doc("Names a shared group, which changes for all its items.")] = None
    name: Annotated[Name | UnsetType, doc("Its name.")] = UNSET
    min: Annotated[Count | UnsetType, doc("The fewest choices to pick. At first 0.")] = UNSET
    max: Annotated[Count | UnsetType, doc("The most choices to pick. At first 1.")] = UNSET
    choices: Annotated[
        Annotated[tuple[ChoiceEdit, ...], Meta(max_length=limits.GROUP_CHOICES)] | UnsetType,
        doc("All of them, in order."),
    ] = UNSET
    translations: Annotated[Translations | UnsetType | None, _TRANSLATIONS] = UNSET

    def group(self, menu: Menu, own: tuple[OptionGroup, ...] = ()) -> OptionGroup:
        """`own` has the groups of the item that it is for."""
        given = self.given("name", "min", "max", "translations")
        named = (g for g in own if not self.id and slug(g.name) == slug(given.get("name", "")))
        old = menu.groups.get(self.id or "") or next(named, OptionGroup("", "", 0, 1, ()))
        if self.id and not old.id and self.name is UNSET:
            raise groups.unknown(self.id, "options")
        if self.choices is not UNSET:
            given["choices"] = tuple(each.choice(old.choices) for each in self.choices)
        return replace(old, id=self.id or "", **given)


class PlainEdit(Edit, frozen=True, kw_only=True):
    """What is left out stays as it is, and null clears it."""

    price: Annotated[Money | UnsetType, doc("For one, in minor units.")] = UNSET
    cost: Annotated[Money | UnsetType | None, doc("Of one portion, in minor units.")] = UNSET
    description: Annotated[Text | UnsetType | None, doc("Plain text.")] = UNSET
    allergens: Annotated[Words | UnsetType | None, _ALLERGENS] = UNSET
    kcal: Annotated[
        Annotated[int, Meta(ge=0, le=limits.KCAL)] | UnsetType | None,
        doc("Its calories, without options."),
    ] = UNSET
    diets: Annotated[tuple[Diet, ...] | UnsetType | None, doc("Those that it suits.")] = UNSET
    last_day: Annotated[date | UnsetType | None, doc("A special's last business day.")] = UNSET
    parts: Annotated[
        tuple[Ids, ...] | UnsetType | None, doc("Of a meal: for each part, the ids to pick from.")
    ] = UNSET
    translations: Annotated[Translations | UnsetType | None, _TRANSLATIONS] = UNSET

    def plain(self) -> dict[str, Any]:
        return self.given(*PlainEdit.__struct_fields__)


class ItemChange(PlainEdit, frozen=True, kw_only=True):
    """A change to an item. What is left out stays as it is, and null clears it."""

    id: Annotated[Id | None, doc("If given, it must be the item's own.")] = None
    name: Annotated[Name | UnsetType, doc("Its name, with any size. The id stays.")] = UNSET
    size: Annotated[Name | UnsetType | None, doc("Its size, such as Large.")] = UNSET
    size_of: Annotated[Name | UnsetType | None, doc("The dish's name, for all sizes.")] = UNSET
    category: Annotated[Name | UnsetType, doc("A category's name, which may be new.")] = UNSET
    also_in: Annotated[Words | UnsetType | None, doc("Further categories that list it.")] = UNSET
    position: Annotated[Position | None, doc("Its place in `category`. 1 is first.")] = None
    photo: Annotated[Name | UnsetType | None, doc("The `photo` of any item.")] = UNSET
    options: Annotated[
        Annotated[tuple[GroupEdit, ...], Meta(max_length=limits.OPTION_GROUPS)] | UnsetType | None,
        doc("All its option groups, in order."),
    ] = UNSET


class NewItem(ItemChange, frozen=True, kw_only=True):
    """A new dish, or with `size` a new size of the dish that `name` gives."""

    id: Annotated[Id | None, doc("Such as the till's SKU. Null: made from the name.")] = None
    name: Annotated[Name, doc("Its name.")]
    category: Annotated[Name, doc("A category's name, which may be new.")]
    price: Annotated[Money, doc("For one, in minor units.")]


class EditedChoice(Struct):
    """One choice of an option group."""

    id: Annotated[str, doc("Its id, as a line's `options` take it.")]
    name: Annotated[str, doc("Its name.")]
    price: Annotated[int, doc("What it adds, in minor units.")]
    allergens: Annotated[tuple[Allergen, ...] | None, doc("That it adds. Null: unknown.")]
    translations: Annotated[Translations, doc("By language code.")]


class EditedGroup(Struct):
    """An option group."""

    id: Annotated[str, doc("Its id. Items that share it give the same.")]
    name: Annotated[str, doc("Its name.")]
    min: Annotated[int, doc("The fewest choices that a guest must pick.")]
    max: Annotated[int, doc("The most choices that a guest may pick.")]
    choices: Annotated[list[EditedChoice], doc("In the owner's order.")]
    translations: Annotated[Translations, doc("By language code.")]

    @classmethod
    def of(cls, group: OptionGroup, **more: Any) -> Self:
        more["choices"] = [EditedChoice(**_shown(choice)) for choice in group.choices]
        return cls(**_shown(group) | more)


class EditedItem(Struct):
    """An item as the owner entered it. All of it can be sent back."""

    id: Annotated[str, doc("Its id, which stays when it is renamed.")]
    name: Annotated[str, doc("Its name, with any size.")]
    category: Annotated[str, doc("The name of the first category that lists it.")]
    also_in: Annotated[list[str], doc("The names of any others.")]
    price: Annotated[int, doc("For one, in minor units.")]
    cost: Annotated[int | None, doc("Of one portion, in minor units.")]
    size: Annotated[str | None, doc("Its size, such as Large.")]
    size_of: Annotated[str | None, doc("The dish's name without the size.")]
    parts: Annotated[tuple[tuple[str, ...], ...], doc("Ids for each part of a meal.")]
    description: Annotated[str | None, doc("Plain text.")]
    photo: Annotated[str | None, doc("The path of its picture.")]
    allergens: Annotated[tuple[Allergen, ...] | None, doc("Without its parts'. Null: unknown.")]
    kcal: Annotated[int | None, doc("Its calories, without options.")]
    diets: Annotated[tuple[Diet, ...], doc("Those that it is marked for.")]
    last_day: Annotated[date | None, doc("A special's last business day.")]
    translations: Annotated[Translations, doc("By language code.")]
    options: Annotated[list[EditedGroup], doc("Its option groups, in order.")]

    @classmethod
    def of(cls, menu: Menu, item: Item) -> Self:
        first, *others = (category.name for category in categories.listing(menu, item.id))
        worked_out: dict[str, Any] = {
            "category": first,
            "also_in": others,
            "photo": item.photo and PHOTOS + item.photo,
            "options": list(map(EditedGroup.of, item.options)),
        }
        return cls(**_shown(item) | worked_out)


def translations_of(own: tuple[Translation, ...]) -> Translations:
    return {t.language: Translated(t.name, t.description) for t in own}


def _shown(thing: Item | OptionGroup | Choice) -> dict[str, Any]:
    return vars(thing) | {"translations": translations_of(thing.translations)}


def _allergens(words: tuple[str, ...] | None) -> tuple[Allergen, ...] | None:
    if words is None:
        return None
    found = allergens_in(",".join(words), "allergens")
    if words and not found:
        raise BadInput("no_allergen_named", "names none; send [] or null", field="allergens")
    return tuple(sorted(found))


def _translations(given: Translations | None) -> tuple[Translation, ...]:
    return tuple(Translation(code, *structs.astuple(text)) for code, text in (given or {}).items())


def _as_sent(value: object) -> object:
    return value


_READERS: dict[str, Any] = {
    "allergens": _allergens,
    "translations": _translations,
    "diets": lambda given: given or (),
    "parts": lambda given: given or (),
    "photo": lambda path: path and path.removeprefix(PHOTOS),
}
