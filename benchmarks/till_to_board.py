"""From a simulated till's bytes to the line in the board's page, and what a flood costs a poll."""

import random
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.report import print_table
from edge.cli.launch import scratch_restaurant
from firmware_sim.link import Link
from firmware_sim.till import Rung, Till, TillOrder

LOOPBACK = "127.0.0.1"
LONGEST_PAUSE_S = 0.15  # so that lines meet the board's polls at every phase
POLLING_S = 5
_NUMBERS = count(1)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_WATCH = """(mark) => {
    window.shownAt = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`${mark} was never shown`)), 30000);
        const observer = new MutationObserver(() => {
            if (!document.getElementById("basket")?.textContent.includes(mark)) return;
            observer.disconnect();
            resolve(Date.now());
        });
        observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    });
}"""

Send = Callable[[TillOrder], object]


def delays_ms(page: Page, names: list[str], show: Send, finish: Send) -> Iterator[float]:
    """Each line has a qualifier of its own, by which the page knows it."""
    draw = random.Random(0)
    while True:
        order = TillOrder(next(_NUMBERS), time.time())
        for name in draw.sample(names, draw.randint(1, 5)):
            mark = f"N{order.number}L{len(order.lines)}."
            order = order._replace(lines=(*order.lines, Rung(name, 450, qualifiers=[mark], tax=30)))
            page.evaluate(_WATCH, mark)
            time.sleep(draw.uniform(0, LONGEST_PAUSE_S))
            sent_at = time.time()
            show(order)
            yield page.evaluate("window.shownAt") - 1000 * sent_at
        finish(order)
        page.wait_for_timeout(2000 * LONGEST_PAUSE_S)


def by_feed(till: Till) -> tuple[Send, Send]:
    return lambda o: till.send(o.message("InProgress")), lambda o: till.send(o.message("Finished"))


def by_api(link: Link) -> tuple[Send, Send]:
    def show(order: TillOrder) -> None:
        lines = [{"name": n.name, "amount": n.amount, "options": n.qualifiers} for n in order.lines]
        car = {"order": str(order.number), "lines": lines, "total": order.total}
        link.send("PUT", "/v1/lanes/1", car)

    def finish(order: TillOrder) -> None:
        lines = [{"item": n.name, "quantity": 1, "price": n.amount} for n in order.lines]
        link.send("POST", "/v1/orders", {"orders": [{"id": str(order.number), "lines": lines}]})

    return show, finish


def flood(port: int, names: list[str]) -> None:
    """One order's messages, as fast as they are taken. It stops by itself."""
    order = TillOrder(0, time.time(), [Rung(name, 450) for name in names[:5]])
    data, until = b"".join(order.ringing_up()), time.monotonic() + POLLING_S + 2
    with socket.create_connection((LOOPBACK, port), timeout=5) as till, suppress(TimeoutError):
        while time.monotonic() < until:
            till.sendall(data)


def polls_ms(link: Link) -> Iterator[float]:
    until = time.monotonic() + POLLING_S
    while (began := time.monotonic()) < until:
        link.get("/v1/lanes/2")
        yield 1000 * (time.monotonic() - began)
        time.sleep(0.002)


def print_times(title: str, times: dict[str, list[float]]) -> None:
    """The first is what the others are compared with."""
    usual = np.percentile(next(iter(times.values())), 99)
    rows = [
        (name, len(own), *(f"{ms:.1f} ms" for ms in np.percentile(own, [50, 99, 100])), ratio)
        for name, own in times.items()
        for ratio in [f"{np.percentile(own, 99) / usual:.2f}"]
    ]
    print_table([title, "Count", "p50", "p99", "Slowest", "p99 against the first"], rows)


@click.command()
@click.option("--lines", default=1_000, type=click.IntRange(1), help="For each road.")
def main(lines: int) -> None:
    with scratch_restaurant(Path(tempfile.gettempdir())) as (server, link):
        setup = {"enabled": True, "addresses": [LOOPBACK], "port": 0}
        port = link.send("PUT", "/v1/till-feed", setup)["port"]
        names = [item["name"] for c in link.get("/v1/menu")["categories"] for item in c["items"]]
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        with sync_playwright() as playwright, closing(Till(LOOPBACK, port)) as till:
            browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            page.goto(f"{server.url}/board?lane=1#token={link.token}")
            page.get_by_text(names[0]).first.wait_for(state="attached")
            roads = {"Through the API": by_api(link), "Through the feed": by_feed(till)}
            times = {
                name: list(islice(delays_ms(page, names, *road), lines))
                for name, road in roads.items()
            }
        print_times("A line reaches the page", times)
        polls = {"The till is silent": list(polls_ms(link))}
        (flooding := get_context("fork").Process(target=flood, args=[port, names])).start()
        time.sleep(1)
        polls["The till floods the feed"] = list(polls_ms(link))
        flooding.join()
        print_times("Another lane's poll", polls)


if __name__ == "__main__":
    main()
