"""The menu, and its photos."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from edge.core.decoding import Id, StatedTime, Strict
from edge.core.money import Currency
from edge.menu.model.allergens import Allergen, excluded_by
from edge.menu.model.availability import Availability, Obstacle
from edge.menu.model.menu import Category, Item, Translation
from edge.menu.sql import photos
from edge.web.http import offload
from edge.web.http.answers import Jpeg, Tagged
from edge.web.http.routes import ANY_ROLE, RequestContext, route


class GuestQuery(Strict, frozen=True, kw_only=True):
    exclude: Annotated[str, Meta(max_length=300, examples=["peanut,milk"])] = ""
    sent_at: StatedTime | None = None

    def availability(self, context: RequestContext) -> Availability:
        stated = (
            context.appliance.clocks(context.device, self.sent_at).now if self.sent_at else None
        )
        return context.config.availability(stated, excluded_by([self.exclude]))


class Wording(Struct, omit_defaults=True):
    name: str | None = None
    description: str | None = None


class ListedItem(Struct, omit_defaults=True):
    """Without `allergens`, they are unknown. Each of `parts` lists the items to choose from."""

    id: str
    name: str
    price: int
    available: bool
    obstacle: Obstacle | None = None
    description: str | None = None
    quote: str | None = None
    photo: str | None = None
    size: str | None = None
    size_of: str | None = None
    parts: tuple[tuple[str, ...], ...] | None = None
    allergens: list[Allergen] | None = None
    translations: dict[str, Wording] = {}


_AS_STORED = set(ListedItem.__struct_fields__) & set(Item.__dataclass_fields__)


class ListedCategory(Struct, omit_defaults=True):
    id: str
    name: str
    items: list[ListedItem]
    translations: dict[str, Wording] = {}


class ListedMenu(Struct):
    """A price has `decimals` digits of minor units, of which people write `usual_decimals`."""

    currency: str
    decimals: int
    usual_decimals: int
    categories: list[ListedCategory]


@route("GET", "/v1/menu", *ANY_ROLE)
def get_menu(context: RequestContext, query: GuestQuery) -> Tagged[ListedMenu]:
    """The menu in the owner's order, with names and prices."""
    availability, quotes = query.availability(context), context.appliance.quotes.current
    etag = f"{availability.menu.digest}-{availability.digest}-{quotes.digest}"
    return Tagged(
        etag, lambda: _listed(availability, context.appliance.settings.currency, quotes.by_item)
    )


@route("GET", "/v1/photos/<id>", *ANY_ROLE, pool=offload.first_polls)
def get_photo(context: RequestContext, id: Id) -> Jpeg:
    """An item's photo. What an id stands for never changes."""
    return Jpeg(context.appliance.read(photos.jpeg, id))


def _listed(availability: Availability, currency: Currency, quotes: dict[str, str]) -> ListedMenu:
    categories = [
        ListedCategory(
            category.id,
            category.name,
            [
                _listed_item(availability, category, item, quotes.get(item.id))
                for item in category.items
            ],
            _wordings(category.translations),
        )
        for category in availability.menu.categories
    ]
    return ListedMenu(currency.code, currency.decimals, currency.usual_decimals, categories)


def _listed_item(
    availability: Availability, category: Category, item: Item, quote: str | None
) -> ListedItem:
    obstacle, allergens = (
        availability.obstacle_in(category.id, item.id),
        availability.menu.allergens[item.id],
    )
    as_stored = {name: getattr(item, name) for name in _AS_STORED}
    worked_out: dict[str, Any] = {
        "available": obstacle is None,
        "obstacle": obstacle,
        "quote": quote,
        "photo": item.photo and f"/v1/photos/{item.photo}",
        "parts": item.parts or None,
        "allergens": None if allergens is None else sorted(allergens),
        "translations": _wordings(item.translations),
    }
    return ListedItem(**as_stored | worked_out)


def _wordings(translations: tuple[Translation, ...]) -> dict[str, Wording]:
    return {t.language: Wording(t.name, t.description) for t in translations}
