"""The processor time that a server spends on one request."""

import http.client
import json
import time
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

from werkzeug.routing import Map, Rule

from benchmarks.serving import rig
from edge.web.app import ROUTES

_RULES = Map([Rule(r.rule, endpoint=r.rule, methods=[r.method]) for r in ROUTES]).bind("")


class Stopwatch:
    """It counts all the worker's threads, so background work that runs meanwhile is in a time."""

    def __init__(self, server: rig.Server) -> None:
        self.server, self._clock = server, rig.processor_clock(server.family[-1].pid)
        self._connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=120)
        self.times: defaultdict[str, list[float]] = defaultdict(list)  # in seconds, by route

    def fetch(
        self, method: str, path: str, headers: dict[str, str], body: Any = None, note: str = ""
    ) -> tuple[int, bytes]:
        """Only an answer with a 200 is timed. `note` tells one use of a route from another."""
        data = None if body is None else json.dumps(body)
        began = time.clock_gettime(self._clock)
        self._connection.request(method, path, data, headers)
        response = self._connection.getresponse()
        content = response.read()
        took = time.clock_gettime(self._clock) - began
        if response.status == 200:
            self.times[f"{route_of(method, path)}{note}"].append(took)
        return response.status, content

    def call(self, token: str, method: str, path: str, body: Any = None, note: str = "") -> Any:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        status, content = self.fetch(method, path, headers, body, note)
        if status != 200:
            raise RuntimeError(f"{method} {path}: {status} {content[:300]!r}")
        return json.loads(content) if content.startswith(b"{") else content


def route_of(method: str, path: str) -> str:
    return f"{method} {_RULES.match(urlsplit(path).path, method)[0]}"
