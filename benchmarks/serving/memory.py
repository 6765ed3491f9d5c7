"""The serving processes' memory on a busy night, after years of history."""

from pathlib import Path
from statistics import median

from benchmarks.busy_night import restaurant
from benchmarks.everything import pages
from benchmarks.everything.stopwatch import Stopwatch
from benchmarks.report import print_table
from benchmarks.serving import history, rig, schedule, stock
from firmware_sim.stress.run import Plan, stress
from firmware_sim.stress.wire import Target

SIZE = stock.Size(100_000, 30_000, has_cars=True)
NIGHT = Plan(tablets=160, lanes=2, seconds=60, visit_s=40, has_staff=True, has_printer=True)


def run(scratch: Path) -> None:
    place = restaurant.opened(SIZE, scratch)
    with rig.maitre(place.folder) as server, server.link(place.manager) as link:
        link.get_within("/readyz", 60)
        server.until_idle()
        with history.peak_memory(server) as samples:
            pages.fetch(Stopwatch(server), place.owners_cookie, "/console")
            schedule.sound(stress(Target(server.url), place.manager, NIGHT))
            link.get("/v1/experiments/menu/verdict")
    once, twice = zip(*samples, strict=True)
    print_table(
        ("Median, MB", "Peak, MB", "Peak with shared pages counted twice, MB"),
        [[f"{mb:.0f}" for mb in (median(once), max(once), max(twice))]],
    )
