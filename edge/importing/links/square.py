"""Square's service, by its Orders, Catalog and Locations APIs."""

import threading
from collections.abc import Callable, Iterator
from datetime import datetime

from msgspec import Raw, Struct

from edge.core.settings import now
from edge.importing.links import square_menu, square_orders
from edge.importing.links.client import Client
from edge.importing.links.model import Connection, Location, Page, SoldOut, TillDish
from edge.importing.links.pages import page_of
from edge.importing.links.square_menu import Catalogue, Entry

URL = "https://connect.squareup.com"
_VERSION = "2025-08-20"
_ORDERS_A_PAGE = 200


class _Location(Struct):
    id: str
    name: str | None = None
    status: str = "ACTIVE"
    currency: str | None = None


class _Answer(Struct):
    """To any call. A list that is empty is left out."""

    errors: list[Raw] = []
    cursor: str | None = None
    locations: list[_Location] = []
    orders: list[Raw] = []
    objects: list[Entry] = []
    latest_time: str | None = None


class _Token(Struct):
    access_token: str


class Square:
    def __init__(self, connection: Connection, stopping: threading.Event) -> None:
        self._connection = connection
        self._client = Client(connection, stopping, {"Square-Version": _VERSION}, self._sign_in)
        self._catalogue = Catalogue([], "")
        self._listed_at: str | None = None

    def locations(self) -> list[Location]:
        found = self._call("/v2/locations").locations
        active = (each for each in found if each.status == "ACTIVE")
        return [Location(each.id, each.name or each.id, each.currency) for each in active]

    def sales(self, since: datetime) -> Iterator[Page]:
        search = {
            "location_ids": [self._connection.location],
            "limit": _ORDERS_A_PAGE,
            "query": {
                "filter": {"date_time_filter": {"updated_at": {"start_at": since.isoformat()}}},
                "sort": {"sort_field": "UPDATED_AT", "sort_order": "ASC"},
            },
        }
        for answer in self._pages(lambda at: self._call("/v2/orders/search", body=search | at)):
            yield page_of(answer.orders, square_orders.Order, square_orders.sales_in)

    def dishes(self, afresh: bool) -> list[TillDish]:
        latest = None if afresh else self._call("/v2/catalog/search", body={"limit": 1}).latest_time
        if not latest or latest != self._listed_at:
            wanted = {"types": square_menu.TYPES}
            pages = self._pages(lambda at: self._call("/v2/catalog/list", wanted | at))
            entries = [entry for page in pages for entry in page.objects]
            self._catalogue, self._listed_at = Catalogue(entries, self._connection.location), latest
        return list(self._catalogue.dishes())

    def sold_out(self) -> SoldOut:
        return self._catalogue.sold_out(now())

    def close(self) -> None:
        self._client.close()

    def _pages(self, ask: Callable[[dict[str, str]], _Answer]) -> Iterator[_Answer]:
        """Only the lack of a cursor ends them: one in between may be empty."""
        cursor, seen = None, set[str]()
        while True:
            yield (answer := ask({"cursor": cursor} if cursor else {}))
            if not (cursor := answer.cursor):
                return
            if cursor in seen:
                raise self._client.not_understood()
            seen.add(cursor)

    def _call(self, path: str, query: dict[str, str] | None = None, body: object = None) -> _Answer:
        answer = self._client.call(path, _Answer, query, body).value
        if answer.errors:  # then it may lack some of what was asked for
            raise self._client.not_understood()
        return answer

    def _sign_in(self) -> str:
        given = self._connection.credentials
        if not given.client_id:
            return given.token
        client = {"client_id": given.client_id, "client_secret": given.client_secret}
        body = client | {"grant_type": "refresh_token", "refresh_token": given.token}
        return self._client.without_token("/oauth2/token", _Token, body).access_token
