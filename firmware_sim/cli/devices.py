"""`maitre-sim devices`."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from threading import Event
from urllib.parse import urlsplit

import click

from firmware_sim.device import Device
from firmware_sim.lane import Lane
from firmware_sim.link import Link, Offline, Refused
from firmware_sim.table import Table, staff_for
from firmware_sim.tablet import Tablet
from firmware_sim.till import Till
from firmware_sim.till_lane import FedLane
from firmware_sim.visit import OWN_TAB_EVERY
from firmware_sim.worlds.catalogue import DRIVERS, GUESTS
from firmware_sim.worlds.drivers.arrivals import Arrivals, TrafficArrivals
from firmware_sim.worlds.drivers.casual import Drivers

_LAST_FLUSH_S = 15
_QUICKEST_PACE_S, _SLOWEST_PACE_S = 0.1, 5


@click.command()
@click.argument("url")
@click.option("--tablet", "tablets", multiple=True, metavar="TOKEN", help="Once for each tablet.")
@click.option("--board", "boards", multiple=True, metavar="TOKEN", help="Once for each lane.")
@click.option(
    "--feed",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="The lanes' tills send POSOutput to this port. Lane 2's is terminal 2.",
)
@click.option("--staff", metavar="TOKEN", help="Adds waiters and cooks, so tablets send rounds.")
@click.option("--visits", type=click.IntRange(1), default=20, help="For each device. Default: 20.")
@click.option("--pause", type=click.FloatRange(0), default=0.0, help="Seconds between visits.")
@click.option("--drops", type=click.FloatRange(0, 1), default=0.0, help="Share of visits offline.")
@click.option(
    "--guests",
    type=click.Choice(list(GUESTS)),
    default="first-slot",
    show_default=True,
    help="How the tablets' guests read a menu.",
)
@click.option(
    "--drivers",
    type=click.Choice(list(DRIVERS)),
    help="How the lanes' drivers respond. Default: as in the demo.",
)
@click.option("--seed", type=int, default=0, help="Seeds the guests' choices.")
def devices(
    url: str,
    tablets: Sequence[str],
    boards: Sequence[str],
    feed: int | None,
    staff: str | None,
    visits: int,
    pause: float,
    drops: float,
    guests: str,
    drivers: str | None,
    seed: int,
) -> None:
    """Run simulated tablets and lanes against the appliance at URL.

    It stores their sessions and orders like any others, so never use a restaurant's real one.
    """
    if not tablets and not boards:
        raise click.UsageError("give at least one --tablet or --board token")
    if staff and not tablets:
        raise click.UsageError("--staff needs at least one --tablet")
    if feed and not boards:
        raise click.UsageError("--feed needs at least one --board")
    seeds, stop = random.Random(seed), Event()
    cars = TrafficArrivals(partial(DRIVERS[drivers].traffic, 0)) if drivers else Drivers()
    try:
        running = [*_tablets(url, tablets, bool(staff), guests, seeds)]
        running += _lanes(url, boards, feed, cars, seeds)
        tables = [device for device in running if isinstance(device, Table)]
        with ThreadPoolExecutor(len(running) + 1) as threads:
            shift = staff and threads.submit(_work, Link(url, staff), tables, pause, seeds, stop)
            try:
                list(threads.map(lambda device: _run(device, visits, pause, drops, stop), running))
            finally:
                stop.set()
        if shift:
            shift.result()
    except (Offline, Refused, ValueError) as error:
        raise click.ClickException(str(error)) from None
    click.echo("\n".join(_summary(running)))
    if unsent := sum(len(device.outbox.waiting) for device in running):
        raise click.ClickException(f"{unsent} records could not be uploaded")


def _tablets(
    url: str, tokens: Sequence[str], has_staff: bool, guests: str, seeds: random.Random
) -> Iterator[Device]:
    """With nobody to close a bill, each keeps its own tab, or its sales would never count."""
    if not tokens:
        return
    with closing(Link(url, tokens[0])) as link:
        world = GUESTS[guests].guests(link.get("/v1/menu")["categories"], 0)
    for number, token in enumerate(tokens, 1):
        link, dice = Link(url, token), random.Random(seeds.random())
        keeps_tab = number % OWN_TAB_EVERY == 0
        yield Table(link, world, dice, keeps_tab) if has_staff else Tablet(link, world, dice)


def _lanes(
    url: str, tokens: Sequence[str], feed: int | None, cars: Arrivals, seeds: random.Random
) -> Iterator[Device]:
    for number, token in enumerate(tokens, 1):
        link, dice = Link(url, token), random.Random(seeds.random())
        if feed:
            till = Till(urlsplit(url).hostname or "", feed)
            yield FedLane(link, cars, dice, till, str(number))
        else:
            yield Lane(link, cars, dice, str(number))


def _work(
    link: Link, tables: list[Table], pause_s: float, dice: random.Random, stop: Event
) -> None:
    staff = staff_for(tables, dice, min(max(pause_s, _QUICKEST_PACE_S), _SLOWEST_PACE_S))
    try:
        while not stop.wait(staff.pace_s / 4):
            with suppress(Offline):
                staff.work(link)
        staff.close_up(link)
    finally:
        stop.set()  # with no staff, the tablets would only open bills that nobody closes
        link.close()


def _run(device: Device, visits: int, pause_s: float, drops: float, stop: Event) -> None:
    for _ in range(visits):
        device.link.has_signal = device.dice.random() >= drops
        device.visit()
        if stop.wait(pause_s):
            break
    device.link.has_signal = True
    deadline = time.monotonic() + _LAST_FLUSH_S
    while not device.flush() and time.monotonic() < deadline and not stop.wait(1):
        pass
    device.link.close()


def _summary(devices: Sequence[Device]) -> Iterator[str]:
    for kind in ("sessions", "orders"):
        outboxes = [device.outbox for device in devices if device.uploads == kind]
        statuses = Counter(status for outbox in outboxes for status in outbox.results.values())
        yield f"Simulated {kind}: {_listed(statuses)}"
    if queues := [device.tickets.statuses for device in devices if isinstance(device, Table)]:
        yield f"Simulated tickets: {_listed(sum(queues, Counter[str]()))}"
    if fed := sum(device.fed for device in devices if isinstance(device, FedLane)):
        yield f"Simulated orders sent to the feed: {fed}"
    sources = [device.sources for device in devices if isinstance(device, Lane)]
    yield f"Suggestions by source: {_listed(sum(sources, Counter[str]()))}"
    yield f"Polls answered 304: {sum(device.link.unchanged for device in devices)}"


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none"
