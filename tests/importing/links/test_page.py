"""Connecting a till in the console, and seeing how it does."""

import logging

import pytest
from msgspec import structs

from edge.importing.links import polling, storing
from tests.importing.links.stand_in import SECRET
from tests.importing.links.steps import booked, only_square
from tests.support import eventually, words_in
from tests.web.console.forms import Form

PAGE = "/console/import/till"


@pytest.fixture
def box(start):
    return start()


@pytest.fixture
def owner(box):
    return box.person("manager")


@pytest.fixture
def send(owner, till):
    def send(**changed):
        typed = structs.asdict(till.credentials) | {"url": till.url, "location": till.location}
        return Form(owner, PAGE, PAGE, vendor=till.vendor).send(**typed | changed)

    return send


def shows(owner, words):
    def when_idle():
        return words in (said := owner.text(PAGE)) and "Reading the" not in said

    eventually(when_idle)


def alerted(box):
    return [(p.is_sure, p.text) for p in box.lookout.problems() if p.code == "till_link_down"]


def test_it_connects_syncs_by_itself_and_disconnects(office, owner, till, shop, send, monkeypatch):
    monkeypatch.setattr(polling, "EVERY_S", 0)
    shop.trade(days=3, a_day=10)
    page = send()
    assert f"Connected {till.vendor.brand}" in words_in(page)
    assert SECRET not in page.text
    eventually(lambda: "Last synced just now" in owner.text(PAGE))
    assert booked(office) == shop.totals
    shop.sell(shop.now)
    eventually(lambda: booked(office) == shop.totals)

    disconnect = Form(owner, PAGE, f"{PAGE}/disconnect")
    assert f"Disconnected {till.vendor.brand}" in words_in(disconnect.send())
    assert "No till is connected" in words_in(disconnect.send())
    assert (storing.connection(office.folder), booked(office)) == (None, shop.totals)


def test_days_offline_show_as_a_fault_and_then_catch_up(
    office, box, owner, till, shop, send, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    send()
    shows(owner, "Last synced")
    till.is_down = True
    shop.trade(days=9, a_day=3)
    owner.submit(f"{PAGE}/sync")
    shows(owner, "could not be read: it cannot be reached")
    assert "Till link" in owner.text("/console")
    assert [is_sure for is_sure, _ in alerted(box)] == [False]

    monkeypatch.setattr(polling, "_LASTING_S", 0)
    owner.submit(f"{PAGE}/sync")
    eventually(lambda: alerted(box)[0][0])
    shows(owner, "cannot be reached")
    till.is_down = False
    owner.submit(f"{PAGE}/sync")
    eventually(lambda: not alerted(box))
    assert booked(office) == shop.totals
    assert not any(secret in caplog.text for secret in (SECRET, *till.tokens))


@only_square
def test_an_access_token_that_expires_asks_for_a_new_one_at_once(box, owner, till, send):
    send(token=till.new_token(), client_id="", client_secret="")
    shows(owner, "Last synced")
    till.tokens.clear()
    owner.submit(f"{PAGE}/sync")
    shows(owner, "wrong, revoked or expired")
    assert alerted(box)[0][0]
    send(token=till.new_token(), client_id="", client_secret="")
    eventually(lambda: not alerted(box))


def test_credentials_that_a_restore_did_not_bring_are_asked_for(office, box, owner, send):
    send()
    shows(owner, "Last synced")
    (office.folder / storing.FILE).unlink()
    assert "must be connected again" in owner.text(PAGE)
    assert alerted(box)[0][0]


@pytest.mark.parametrize(
    ("changed", "why"),
    [
        ({"client_secret": "wrong"}, "does not accept these credentials"),
        ({"client_secret": "two\r\nlines"}, "needs the client secret"),
        ({"url": "ftp://127.0.0.1"}, "begins with https://"),
        ({"since": "2199-01-01"}, "up to today"),
    ],
)
def test_what_would_not_work_is_not_kept(office, send, changed, why):
    assert why in words_in(send(**changed))
    assert storing.connection(office.folder) is None


@only_square
def test_one_of_several_locations_must_be_named_and_sell_in_our_currency(office, till, send):
    till.locations.append({"id": "LPARIS", "name": "Paris", "currency": "EUR"})
    assert "one of its locations: Quay, Paris" in words_in(send())
    assert "sells in EUR, and this restaurant in GBP" in words_in(send(location="paris"))
    assert "Connected Square, at Quay" in words_in(send(location="quay"))
