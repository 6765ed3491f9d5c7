"""Whether the menu board's page grows as cars come and go, in Chromium against a real appliance."""

import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from playwright.sync_api import CDPSession, Page, sync_playwright

from benchmarks.report import print_table
from edge.cli.launch import scratch_restaurant
from firmware_sim.link import Link

READINGS = 5
CARS_A_MARK = 50  # a dish is sold out, or back on sale, this often
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_UNTIL_SHOWN = """(total) => new Promise((resolve) => {
    const isShown = () => document.getElementById("total")?.textContent === total;
    const timer = setInterval(() => isShown() && resolve(clearInterval(timer)), 5);
})"""


def reading(session: CDPSession) -> tuple[float, int, int]:
    """After collecting the garbage: the heap in MB, the DOM's nodes, and the event listeners."""
    for _ in range(3):  # nodes are freed only after the objects that held them
        session.send("HeapProfiler.collectGarbage")
    counts = session.send("Memory.getDOMCounters")
    heap = session.send("Runtime.getHeapUsage")["usedSize"] / 1e6
    return heap, counts["nodes"], counts["jsEventListeners"]


def drive_through(link: Link, page: Page, number: int, items: list[str]) -> None:
    """It returns once the order is on the screen. Every total differs, so none is mistaken."""
    lines = [
        {"item": id, "quantity": 1, "price": 100, "options": [f"Car {number}"]} for id in items
    ]
    link.send("PUT", "/v1/lanes/1", {"order": str(number), "lines": lines, "total": 100 * number})
    page.evaluate(_UNTIL_SHOWN, f"£{number:,}.00")


def readings(link: Link, page: Page, cars: int) -> Iterator[tuple[int, float, int, int]]:
    """Each is taken with an empty lane, so that all have the same page."""
    menu = link.get("/v1/menu")
    items = [item["id"] for category in menu["categories"] for item in category["items"]]
    session, draw = page.context.new_cdp_session(page), random.Random(0)
    for number in range(1, cars + 1):
        drive_through(link, page, number, draw.sample(items, draw.randint(1, 6)))
        if number % CARS_A_MARK == 0:
            is_back = number % (2 * CARS_A_MARK) == 0
            link.send("PUT", f"/v1/items/{items[0]}/availability", {"available": is_back})
        if number % (cars // READINGS) == 0:
            link.send("PUT", "/v1/lanes/1", {"order": str(number), "lines": []})
            page.wait_for_timeout(2_000)
            yield number, *reading(session)


@click.command()
@click.option("--cars", default=2_000, type=click.IntRange(READINGS))
def main(cars: int) -> None:
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with (
        scratch_restaurant(Path(tempfile.gettempdir())) as scratch,
        sync_playwright() as playwright,
    ):
        link = scratch.link
        link.send("PATCH", "/v1/board/settings", {"promoted": ["cola", "fries", "brownie"]})
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(f"{scratch.server.url}/board?lane=1#token={link.token}")
        rows = list(readings(link, page, cars))
    first = rows[0][1]
    print_table(
        ["Cars", "JavaScript heap", "Against the first", "DOM nodes", "Listeners"],
        ((f"{n:,}", f"{heap:.2f} MB", f"{heap / first:.2f}", *rest) for n, heap, *rest in rows),
    )


if __name__ == "__main__":
    main()
