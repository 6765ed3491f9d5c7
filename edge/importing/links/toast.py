"""Toast's service, by its orders, menus and stock APIs."""

import threading
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from msgspec import Raw

from edge.core.money import Currency
from edge.core.settings import now
from edge.importing.links import toast_menu, toast_orders
from edge.importing.links.client import Client
from edge.importing.links.model import Connection, Location, Page, SoldOut, TillDish
from edge.importing.links.pages import page_of
from edge.importing.links.toast_menu import Menus
from edge.importing.links.toast_orders import Shape

URL = "https://ws-api.toasttab.com"
PAUSE_S = 0.25  # Toast allows a location five calls a second
_ORDERS_A_PAGE, _MOST_PAGES = 100, 5_000
_WINDOW = timedelta(days=14)
_AHEAD = timedelta(days=1)  # in case this box's clock is slow


class _Token(Shape):
    access_token: str


class _SignedIn(Shape):
    token: _Token


class _Stock(Shape):
    guid: str
    status: str


class Toast:
    def __init__(
        self, connection: Connection, currency: Currency, stopping: threading.Event
    ) -> None:
        self._connection, self._currency = connection, currency
        headers = {"Toast-Restaurant-External-ID": connection.location}
        self._client = Client(connection, stopping, headers, self._sign_in, PAUSE_S)
        self._menus = Menus()

    def locations(self) -> list[Location]:
        """Only the one that was named, if its orders may be read."""
        self._orders(now() - timedelta(minutes=1), now(), 1)
        return [Location(self._connection.location, "")]

    def sales(self, since: datetime) -> Iterator[Page]:
        """Its pages are in no stated order, so nothing is reached until a window is through."""
        read = toast_orders.Reader(self._currency).sales_in
        while since < (end := min(since + _WINDOW, (last := now() + _AHEAD))):
            reached = list[datetime]()
            for orders in self._pages(since, end):
                page = page_of(orders, toast_orders.Order, read)
                reached += filter(None, [page.reached])
                yield page._replace(reached=None)
            yield Page([], [], [], max(reached, default=None))
            if (since := end) == last:
                return

    def dishes(self, afresh: bool) -> list[TillDish]:
        latest = (
            None if afresh else self._client.call("/menus/v2/metadata", Menus).value.last_updated
        )
        if not latest or latest != self._menus.last_updated:
            self._menus = self._client.call("/menus/v2/menus", Menus).value
        return list(toast_menu.Reader(self._menus, self._currency).dishes())

    def sold_out(self) -> SoldOut:
        stock = self._client.call("/stock/v1/inventory", list[_Stock]).value
        guids = frozenset(item.guid for item in stock if item.status == "OUT_OF_STOCK")
        return toast_menu.Reader(self._menus, self._currency).sold_out(guids)

    def close(self) -> None:
        self._client.close()

    def _pages(self, start: datetime, end: datetime) -> Iterator[list[Raw]]:
        for number in count(1):
            orders, is_linked = self._orders(start, end, number)
            yield orders
            if not (is_linked or len(orders) >= _ORDERS_A_PAGE):
                return
            if number == _MOST_PAGES:
                raise self._client.not_understood()

    def _orders(self, start: datetime, end: datetime, page: int) -> tuple[list[Raw], bool]:
        """And whether it names a next page. That link is not followed, as it may lead anywhere."""
        span = {"startDate": _written(start), "endDate": _written(end)}
        query = span | {"pageSize": _ORDERS_A_PAGE, "page": page}
        orders, headers = self._client.call("/orders/v2/ordersBulk", list[Raw], query)
        return orders, "rel=next" in headers.get("link", "").replace('"', "")

    def _sign_in(self) -> str:
        given = self._connection.credentials
        client = {"clientId": given.client_id, "clientSecret": given.client_secret}
        body = client | {"userAccessType": "TOAST_MACHINE_CLIENT"}
        path = "/authentication/v1/authentication/login"
        return self._client.without_token(path, _SignedIn, body).token.access_token


def _written(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000+0000"
