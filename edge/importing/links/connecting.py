"""Connecting a till, and taking the link away again."""

import re
import threading
from contextlib import AbstractContextManager, closing
from datetime import date, timedelta
from urllib.parse import urlsplit

from msgspec import structs

from edge.core.errors import BadInput, TryAgain
from edge.core.money import Currency
from edge.core.names import is_loopback, slug
from edge.core.wording import short_list
from edge.db import Db, changes, files, restaurant
from edge.importing.links import square, storing, toast
from edge.importing.links.model import Connection, Credentials, Location, Till, Vendor

HISTORY = timedelta(days=365)
_EARLIEST = date(2015, 12, 2)  # Toast refuses anything before that
_USUAL_URLS = {Vendor.SQUARE: square.URL, Vendor.TOAST: toast.URL}
_FIT_FOR_A_HEADER = re.compile(r"[!-~]{1,4096}")


def till_of(connection: Connection, currency: Currency, stopping: threading.Event) -> Till:
    if connection.vendor is Vendor.SQUARE:
        return square.Square(connection, stopping)
    return toast.Toast(connection, currency, stopping)


def exclusively(db: Db, wait_s: float) -> AbstractContextManager[None]:
    """One process at a time syncs, or changes the link."""
    busy = TryAgain("till_syncing", "the till is being read just now; try again when that is done")
    return files.holding(db.folder / storing.LOCK, wait_s, busy)


def checked(
    db: Db,
    vendor: Vendor,
    credentials: Credentials,
    location: str = "",
    url: str = "",
    since: date | None = None,
    follows_menu: bool = True,
) -> Connection:
    """It calls the till, and stores nothing. The same account keeps its first day."""
    with db.read() as tx:
        settings, earlier = restaurant.settings(tx), storing.PROGRESS.get(tx)
        today = settings.business_day(restaurant.corrected_now(tx))
    if since and not _EARLIEST <= since <= today:
        raise BadInput(
            "bad_first_day", "choose a day from {first} up to today", field="from", first=_EARLIEST
        )
    credentials, location = _complete(vendor, credentials, location.strip()), location.strip()
    url = _address(url.strip() or _USUAL_URLS[vendor])
    asked = Connection(vendor, url, credentials, today - HISTORY, location, "", follows_menu)
    with closing(till_of(asked, settings.currency, threading.Event())) as till:
        found = _chosen(till.locations(), location)
    if found.currency not in (None, settings.currency.code):
        raise BadInput(
            "till_currency",
            "that till sells in {theirs}, and this restaurant in {ours}",
            theirs=found.currency,
            ours=settings.currency.code,
        )
    chosen = structs.replace(asked, location=found.id, location_name=found.name)
    usual = earlier.since if earlier and earlier.account == chosen.account else chosen.since
    return structs.replace(chosen, since=since or usual)


def connect(db: Db, connection: Connection, who: str) -> str:
    """Gives the log's sentence."""
    place = f", at {connection.location_name}" if connection.location_name else ""
    what = f"Connected {connection.vendor.brand}{place}."
    with exclusively(db, 30), db.write() as tx:
        storing.PROGRESS.put(tx, storing.progress(tx, connection))
        changes.log(tx, restaurant.corrected_now(tx), who, what)
        storing.keep(db.folder, connection)
    return what


def disconnect(db: Db, who: str) -> str:
    """What it has fetched stays."""
    with exclusively(db, 30), db.write() as tx:
        earlier = storing.PROGRESS.get(tx)
        was_linked = earlier or (db.folder / storing.FILE).exists()
        storing.keep(db.folder, None)
        storing.PROGRESS.forget(tx)
        if not was_linked:
            return "No till is connected."
        what = f"Disconnected {earlier.vendor.brand if earlier else 'the till'}."
        changes.log(tx, restaurant.corrected_now(tx), who, what)
    return what


def _complete(vendor: Vendor, given: Credentials, location: str) -> Credentials:
    typed = Credentials(*map(str.strip, structs.astuple(given)))
    client = {"client id": typed.client_id, "client secret": typed.client_secret}
    needed = {"restaurant GUID": location} | client
    if vendor is Vendor.SQUARE:
        needed = {"token": typed.token} | (client if any(client.values()) else {})
    for name, value in needed.items():
        if not _FIT_FOR_A_HEADER.fullmatch(value):
            raise BadInput(
                "bad_till_credential",
                "{till} needs the {name}, just as it shows it, with no spaces",
                till=vendor.brand,
                name=name,
            )
    return typed


def _address(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_bare = parts.hostname and parts.port != 0 and not re.search(r"[@?#]|[^!-~]", url)
    except ValueError:
        is_bare = False
    if is_bare and parts.scheme in ("https", *["http"] * is_loopback(parts.hostname or "")):
        return url.rstrip("/")
    raise BadInput(
        "bad_till_url",
        "give an address that begins with https://, with nothing secret in it",
        field="url",
    )


def _chosen(locations: list[Location], wanted: str) -> Location:
    named = [each for each in locations if wanted == each.id or slug(wanted) == slug(each.name)]
    if len(found := named if wanted else locations) == 1:
        return found[0]
    if not locations:
        raise BadInput("no_till_location", "that account has no active location")
    names = short_list([each.name for each in locations], most=20)
    raise BadInput("which_till_location", "name one of its locations: {names}", names=names)
