"""The staff's screens, in a process of their own that gives way to the tablets on its core."""

import http.client
import multiprocessing
import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright

STATIONS, PHONES = ("kitchen", "bar"), 8
_POLL_S, _PATIENCE_S = 0.5, 120
_PROGRAMS = ("chromium-headless-shell", "chromium")
_QUIET = ["--disable-background-networking", "--disable-component-update"]
_VERSION = re.compile(rb'data-version="([^"]*)"')
# A frame's callback runs before that frame is painted, and a timer set in it runs after.
_WATCH_CARDS = """() => {
  const known = new Set();
  window.shownAt = {};
  new MutationObserver(() => {
    const keys = [...document.querySelectorAll("#cards > [data-key]")].map((c) => c.dataset.key);
    const fresh = keys.filter((key) => !known.has(key));
    fresh.forEach((key) => known.add(key));
    const note = () => fresh.forEach((key) => (shownAt[key] = Date.now() / 1000));
    if (fresh.length) requestAnimationFrame(() => setTimeout(note));
  }).observe(document.body, { childList: true, subtree: true });
}"""


@contextmanager
def watching(url: str, cookie: str) -> Iterator[dict[str, float]]:
    """Afterwards it holds, by card, when that was first painted, by `time.monotonic`."""
    processes, shown = multiprocessing.get_context("spawn"), {}
    ours, theirs = processes.Pipe()
    child = processes.Process(target=_watch, args=(url, cookie, theirs), daemon=True)
    child.start()
    theirs.close()
    with closing(ours):
        ours.recv()
        yield shown
        ours.send("stop")
        shown |= ours.recv()
    child.join()


def _watch(url: str, cookie: str, parent: Connection) -> None:
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, _PROGRAMS)))
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        pages = []
        for station in STATIONS:
            context = browser.new_context(viewport={"width": 1920, "height": 1080})
            context.add_cookies([{"name": "maitre", "value": cookie, "url": url}])
            pages.append(page := context.new_page())
            page.goto(f"{url}/console/kitchen?station={station}", timeout=1000 * _PATIENCE_S)
            page.evaluate(_WATCH_CARDS)
        for number in range(PHONES):
            threading.Thread(target=_phone, args=(url, cookie, number), daemon=True).start()
        _give_way()
        parent.send("open")
        parent.recv()
        shown = {key: at for page in pages for key, at in page.evaluate("shownAt").items()}
        offset = time.monotonic() - time.time()
        parent.send({key: at + offset for key, at in shown.items()})


def _give_way() -> None:
    """Else the browser would delay the tablets' reading of an answer, which is being timed."""
    family = psutil.Process(), *psutil.Process().children(recursive=True)
    for process in family:
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            for thread in process.threads():
                os.sched_setscheduler(thread.id, os.SCHED_IDLE, os.sched_param(0))


def _phone(url: str, cookie: str, number: int) -> None:
    """It polls the list of tables as that page does, and draws nothing."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=5)
    headers = {"Cookie": f"maitre={cookie}", "X-Refresh": "1", "X-Version": ""}
    time.sleep(_POLL_S * number / PHONES)
    while True:
        time.sleep(_POLL_S)
        try:
            connection.request("GET", "/console/tables", headers=headers)
            page = connection.getresponse().read()
        except (OSError, http.client.HTTPException):
            connection.close()
        else:
            if version := _VERSION.search(page):
                headers["X-Version"] = version[1].decode()
