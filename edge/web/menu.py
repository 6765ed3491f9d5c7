"""The menu, and what is sold out."""

from msgspec import Struct

from edge.appliance.setup import Setup
from edge.restaurant.devices import Role
from edge.restaurant.uploads import Id, Strict
from edge.web import offload
from edge.web.endpoints import ANY_ROLE, Call, Endpoints, Tagged

endpoints = Endpoints()


class ListedItem(Struct):
    id: str
    name: str
    price: int
    available: bool


class ListedCategory(Struct):
    id: str
    name: str
    items: list[ListedItem]


class ListedMenu(Struct):
    currency: str
    categories: list[ListedCategory]


class Availability(Strict, frozen=True):
    available: bool


class ItemAvailability(Struct):
    id: str
    available: bool


@endpoints.add("GET", "/v1/menu", *ANY_ROLE)
def get_menu(call: Call) -> Tagged[ListedMenu]:
    """The menu in the owner's order, with names and prices."""
    setup = call.appliance.setup.current
    return Tagged(f"{setup.menu.digest}-{setup.rules.digest}", lambda: _listed(setup))


@endpoints.add("PUT", "/v1/items/<path:id>/availability", Role.STAFF)
def put_availability(call: Call, id: Id, body: Availability) -> ItemAvailability:
    """Mark an item sold out, or back on sale."""
    offload.management.run(call.appliance.set_available, id, body.available)
    return ItemAvailability(id, body.available)


def _listed(setup: Setup) -> ListedMenu:
    available = setup.rules.available
    categories = [
        ListedCategory(
            category.id,
            category.name,
            [ListedItem(i.id, i.name, i.price, i.id in available) for i in category.items],
        )
        for category in setup.menu.categories
    ]
    return ListedMenu(setup.settings.currency.code, categories)
