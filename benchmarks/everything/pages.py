"""Every page of the console, found as a manager would find it: by following links."""

import html
import re
from urllib.parse import urljoin

from werkzeug.exceptions import HTTPException

from benchmarks.everything.stopwatch import Stopwatch, route_of

_LINK = re.compile(r'<(?:a|img) [^>]*?(?:href|src)="([/?][^"#]*)')
_TRIES = 3  # links to one route, of which some may only lead on
# No link leads to these here: they are typed, fetched by a script, or wait for some event.
_UNLINKED = """/console /console/more /tablet /board /till /pair /setup /offline.js /console/review
    /console/menu/preview/menu.json /console/menu/preview/sequence.json /console/menu/head-office
    /console/tables/order?table=Bar /console/tables/table?name=Bar /console/photo?id=photo
    /console/dish/size-order?id=c0-0"""


def find(watch: Stopwatch, cookie: str) -> list[str]:
    """One address for each route that answers."""
    found: dict[str, str] = {}
    tried: dict[str, set[str]] = {}
    waiting = _UNLINKED.split()
    while waiting:
        try:
            route = route_of("GET", path := waiting.pop(0))
        except HTTPException:  # a static file
            continue
        if path in (earlier := tried.setdefault(route, set())) or len(earlier) == _TRIES:
            continue
        earlier.add(path)
        status, content = fetch(watch, cookie, path)
        if status == 200:
            found.setdefault(route, path)
        links = _LINK.findall(content.decode(errors="replace"))
        further = [urljoin(path, html.unescape(link)) for link in links]
        waiting = waiting + further if status == 200 else further + waiting  # a redirect's first
    return list(found.values())


def fetch(watch: Stopwatch, cookie: str, path: str) -> tuple[int, bytes]:
    return watch.fetch("GET", path, {"Cookie": f"maitre={cookie}"})
