"""The menu, and its photos."""

from datetime import date
from functools import lru_cache
from typing import Annotated, Any, cast

from msgspec import Meta, Raw, Struct, json

from edge.core.decoding import Id, StatedTime, Strict, doc
from edge.core.money import Currency
from edge.menu.model import calories
from edge.menu.model.allergens import Allergen, excluded_by
from edge.menu.model.availability import Availability, Obstacle
from edge.menu.model.diets import Diet, shown_diets
from edge.menu.model.menu import Category, CategoryRole, Choice, Item, OptionGroup, Translation
from edge.menu.sql import photos
from edge.web.http import offload
from edge.web.http.answers import Jpeg, Tagged
from edge.web.http.routes import ANY_ROLE, RequestContext, route

Words = Annotated[str, Meta(max_length=300, examples=["peanut,milk"])]
PhotoId = Annotated[Id, doc("The last part of the path in an item's `photo`.")]


class GuestQuery(Strict, frozen=True, kw_only=True):
    exclude: Annotated[Words, doc("Allergens that the guest avoids, with commas between.")] = ""
    sent_at: Annotated[StatedTime | None, doc("The device's clock. Write + as %2B.")] = None

    def availability(self, context: RequestContext) -> Availability:
        sent_at = self.sent_at
        stated = context.appliance.clocks(context.device, sent_at).now if sent_at else None
        return context.config.availability(stated, excluded_by([self.exclude]))


class Wording(Struct, omit_defaults=True):
    """Text in another language. What is not translated is left out."""

    name: Annotated[str | None, doc("The translated name.")] = None
    description: Annotated[str | None, doc("The translated description.")] = None


class ListedChoice(Struct, omit_defaults=True):
    """One choice of an option group."""

    id: Annotated[str, doc("Its id, as a line's `options` take it.")]
    name: Annotated[str, doc("Its name.")]
    price: Annotated[int, doc("What it adds to the item's price, in minor units.")]
    available: Annotated[bool, doc("This guest can pick it now.")]
    obstacle: Annotated[Obstacle | None, doc("Why it is not available.")] = None
    allergens: Annotated[list[Allergen] | None, doc("That it adds. If left out, unknown.")] = None
    translations: Annotated[dict[str, Wording], doc("By language code, such as fr.")] = {}


class ListedGroup(Struct, omit_defaults=True):
    """An option group. Items that share one give it the same id."""

    id: Annotated[str, doc("Its id.")]
    name: Annotated[str, doc("Its name.")]
    min: Annotated[int, doc("The fewest choices that a guest must pick.")]
    max: Annotated[int, doc("The most choices that a guest may pick.")]
    choices: Annotated[list[ListedChoice], doc("In the owner's order.")]
    translations: Annotated[dict[str, Wording], doc("By language code, such as fr.")] = {}


class ListedItem(Struct, omit_defaults=True):
    """A dish, a drink or a meal. Each size is an item. A key that does not apply is left out."""

    id: Annotated[str, doc("Its id, as baskets and lines take it.")]
    name: Annotated[str, doc("Its name.")]
    price: Annotated[int, doc("For one, in minor units.")]
    available: Annotated[bool, doc("This guest can order it now.")]
    obstacle: Annotated[Obstacle | None, doc("Why it is not available.")] = None
    description: Annotated[str | None, doc("Its description, as plain text.")] = None
    quote: Annotated[str | None, doc("An approved sentence from a review.")] = None
    photo: Annotated[str | None, doc("The path of its picture.")] = None
    size: Annotated[str | None, doc("Its size, such as Large.")] = None
    size_of: Annotated[str | None, doc("The dish's name without the size.")] = None
    parts: Annotated[tuple[tuple[str, ...], ...] | None, doc("Ids for each part of a meal.")] = None
    allergens: Annotated[list[Allergen] | None, doc("If left out, they are unknown.")] = None
    translations: Annotated[dict[str, Wording], doc("By language code, such as fr.")] = {}
    options: Annotated[list[ListedGroup], doc("Its option groups, in the order to ask.")] = []
    kcal: Annotated[int | None, doc("Its calories, without options.")] = None
    kcal_range: Annotated[
        tuple[int, int] | None, doc("The lowest and highest of a meal, or of a dish's sizes.")
    ] = None
    diets: Annotated[list[Diet], doc("The diets that it suits, without options.")] = []
    last_day: Annotated[date | None, doc("Of a special: its last business day.")] = None


_AS_STORED = set(ListedItem.__struct_fields__) & set(Item.__dataclass_fields__)


class ListedCategory(Struct, omit_defaults=True):
    """A section of the menu."""

    id: Annotated[str, doc("Its id, as a sequence gives it.")]
    name: Annotated[str, doc("Its name.")]
    items: Annotated[list[ListedItem], doc("In the owner's order.")]
    translations: Annotated[dict[str, Wording], doc("By language code, such as fr.")] = {}
    role: Annotated[CategoryRole | None, doc("Left out until the owner has confirmed it.")] = None


class ListedMenu(Struct):
    """The whole menu."""

    currency: Annotated[str, doc("Its ISO 4217 code, such as GBP.")]
    decimals: Annotated[int, doc("Digits of the minor unit: with 2, a price of 350 is 3.50.")]
    usual_decimals: Annotated[int, doc("How many decimals people normally write.")]
    categories: Annotated[list[ListedCategory], doc("In the owner's order.")]


@route("GET", "/v1/menu", *ANY_ROLE)
def get_menu(context: RequestContext, query: GuestQuery) -> Tagged[ListedMenu]:
    """The menu in the owner's order, with names and prices."""
    return listing(context, query.availability(context))


@route("GET", "/v1/photos/<id>", *ANY_ROLE, pool=offload.first_polls)
def get_photo(context: RequestContext, id: PhotoId) -> Jpeg:
    """An item's photo. What an id stands for never changes."""
    return Jpeg(context.appliance.read(photos.jpeg, id))


def listing(context: RequestContext, availability: Availability) -> Tagged[ListedMenu]:
    quotes, currency = context.appliance.quotes.current, context.appliance.settings.currency
    etag = f"{availability.menu.digest}-{availability.digest}-{quotes.digest}"

    def encoded() -> ListedMenu:
        if not (kept := _kept_for(etag, currency)):
            kept.append(Raw(json.encode(_listed(availability, currency, quotes.by_item))))
        return cast(ListedMenu, kept[0])

    return Tagged(etag, encoded)


@lru_cache(maxsize=8)
def _kept_for(etag: str, currency: Currency) -> list[Raw]:
    """Empty at first. After a change every screen asks for the same menu, so it is built once."""
    return []


def _listed(availability: Availability, currency: Currency, quotes: dict[str, str]) -> ListedMenu:
    def listed(category: Category) -> ListedCategory:
        items = [_listed_item(availability, category, i, quotes.get(i.id)) for i in category.items]
        wordings = _wordings(category.translations)
        return ListedCategory(category.id, category.name, items, wordings, category.role)

    categories = list(map(listed, availability.menu.categories))
    return ListedMenu(currency.code, currency.decimals, currency.usual_decimals, categories)


def _listed_item(
    availability: Availability, category: Category, item: Item, quote: str | None
) -> ListedItem:
    obstacle = availability.obstacle_in(category.id, item.id)
    allergens = availability.menu.allergens[item.id]
    kcal, kcal_range = calories.to_show(availability.menu, item.id)
    as_stored = {name: getattr(item, name) for name in _AS_STORED}
    worked_out: dict[str, Any] = {
        "available": obstacle is None,
        "obstacle": obstacle,
        "quote": quote,
        "photo": item.photo and f"/v1/photos/{item.photo}",
        "parts": item.parts or None,
        "allergens": None if allergens is None else sorted(allergens),
        "translations": _wordings(item.translations),
        "options": [_listed_group(availability, group) for group in item.options],
        "kcal": kcal,
        "kcal_range": kcal_range,
        "diets": list(shown_diets(item.diets, allergens)),
    }
    return ListedItem(**as_stored | worked_out)


def _listed_group(availability: Availability, group: OptionGroup) -> ListedGroup:
    def listed(choice: Choice) -> ListedChoice:
        obstacle = availability.choice_obstacle(choice)
        allergens = None if choice.allergens is None else sorted(choice.allergens)
        details = obstacle, allergens, _wordings(choice.translations)
        return ListedChoice(choice.id, choice.name, choice.price, obstacle is None, *details)

    choices, wordings = list(map(listed, group.choices)), _wordings(group.translations)
    return ListedGroup(group.id, group.name, group.min, group.max, choices, wordings)


def _wordings(translations: tuple[Translation, ...]) -> dict[str, Wording]:
    return {t.language: Wording(t.name, t.description) for t in translations}
