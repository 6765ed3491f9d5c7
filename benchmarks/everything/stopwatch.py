"""The processor time that a server spends on one request."""

import http.client
import json
import os
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from werkzeug.routing import Map, Rule

from benchmarks.serving import rig
from edge.web.app import ROUTES

_RULES = Map([Rule(r.rule, endpoint=r.rule, methods=[r.method]) for r in ROUTES]).bind("")


class Stopwatch:
    def __init__(self, server: rig.Server, counts_learning: bool = True) -> None:
        """It counts the worker's threads, with or without those that run at low priority."""
        worker = server.family[-1].pid
        whole = partial(time.clock_gettime, rig.processor_clock(worker))
        self._spent = (lambda: {"": whole()}) if counts_learning else partial(_by_thread, worker)
        self._connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=120)
        self.times: defaultdict[str, list[float]] = defaultdict(list)  # in seconds, by route

    def fetch(
        self, method: str, path: str, headers: dict[str, str], body: Any = None, note: str = ""
    ) -> tuple[int, bytes]:
        """Only an answer with a 200 is timed. `note` tells one use of a route from another."""
        data = None if body is None else json.dumps(body)
        before = self._spent()
        self._connection.request(method, path, data, headers)
        response = self._connection.getresponse()
        content = response.read()
        took = sum(spent - before.get(thread, 0) for thread, spent in self._spent().items())
        if response.status == 200:
            self.times[f"{route_of(method, path)}{note}"].append(took)
        return response.status, content

    def call(self, token: str, method: str, path: str, body: Any = None, note: str = "") -> Any:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        status, content = self.fetch(method, path, headers, body, note)
        if status != 200:
            raise RuntimeError(f"{method} {path}: {status} {content[:300]!r}")
        return json.loads(content) if content.startswith(b"{") else content


def _by_thread(pid: int) -> dict[str, float]:
    found, usual = {}, os.getpriority(os.PRIO_PROCESS, pid)
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # it has ended
            if os.getpriority(os.PRIO_PROCESS, int(thread.name)) == usual:
                found[thread.name] = int((thread / "schedstat").read_text().split()[0]) / 1e9
    return found


def route_of(method: str, path: str) -> str:
    return f"{method} {_RULES.match(urlsplit(path).path, method)[0]}"
