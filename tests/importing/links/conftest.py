import threading
from contextlib import closing
from datetime import timedelta

import pytest

from edge.importing.links import client, connecting, storing
from edge.importing.links.syncing import Link
from tests.importing.links.shop import Shop
from tests.importing.links.square import Square
from tests.importing.links.toast import Toast


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    """In this process. A command's own waits as it would for the real service."""
    monkeypatch.setattr(client, "WAITS_S", (0, 0, 0))
    monkeypatch.setattr("edge.importing.links.toast.PAUSE_S", 0)


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture(params=[Square, Toast])
def till(request, shop):
    with closing(request.param(shop)) as stand_in:
        yield stand_in


@pytest.fixture
def connect(office, till):
    def connect(days=35, **more):
        about = {"location": till.location, "since": (till.shop.now - timedelta(days)).date()}
        about |= {"credentials": till.credentials, "url": till.url}
        found = connecting.checked(office.db, till.vendor, **about | more)
        return connecting.connect(office.db, found, "owner")

    return connect


@pytest.fixture
def sync(office, connect):
    """One round, which connects first if need be. Later ones are the same link's."""
    links = []

    def sync(is_thorough=True):
        if not storing.connection(office.folder):
            connect()
        if not links or links[-1].connection != storing.connection(office.folder):
            links.append(Link(office.db, storing.connection(office.folder), threading.Event()))
        return links[-1].sync(is_thorough)

    yield sync
    for link in links:
        link.close()
