"""Times the pages and the calls of one restaurant, and the bare route."""

from statistics import median

from benchmarks.busy_night.restaurant import Restaurant
from benchmarks.everything import pages
from benchmarks.everything.calls import Service
from benchmarks.everything.stopwatch import Stopwatch
from benchmarks.serving import rig
from edge import sample
from edge.db import Db
from edge.menu.sql import photos
from firmware_sim.printer import StandInPrinter

ROUNDS, BARE_CALLS = 5, 500
Times = dict[str, float]  # in seconds, by route or command


def measure(place: Restaurant, dishes: int) -> tuple[Times, Times]:
    """The median of each page, and of each call."""
    with Db(place.folder) as db, db.write() as tx:
        photos.put(tx, "photo", next(sample.MENU.with_name("photos").iterdir()).read_bytes())
    with rig.maitre(place.folder) as server, StandInPrinter() as one, StandInPrinter() as other:
        with server.link(place.manager) as link:
            link.get_within("/readyz", 300)
        server.until_idle()
        service = Service(caller := Stopwatch(server, counts_learning=False), place.manager, dishes)
        service.seat_tables()
        service.play("Warm", [one, other])
        caller.times.clear()
        addresses = pages.find(Stopwatch(server), place.owners_cookie)
        browser = Stopwatch(server)
        for _ in range(ROUNDS):
            service.sell()
            server.until_idle()
            for address in addresses:
                pages.fetch(browser, place.owners_cookie, address)
        for number in range(ROUNDS):
            server.until_idle()
            service.play(f"Round{number}", [one, other])
        service.change_experiments()
    return _medians(browser), _medians(caller)


def bare_s() -> float:
    with rig.bare() as server:
        watch = Stopwatch(server)
        for _ in range(BARE_CALLS):
            watch.fetch("GET", "/", {})
    return median(watch.times["GET /"])


def _medians(watch: Stopwatch) -> Times:
    return {route: median(times) for route, times in watch.times.items()}
