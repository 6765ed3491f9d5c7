"""Which gunicorn worker, and how many? A bare route on one core, with wrk on another."""

import socket
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from benchmarks.report import print_table
from benchmarks.serving import rig, wrk
from edge.web.server.__main__ import SETTINGS

ROUNDS, SECONDS, STALLED = 3, 5, 50
OURS = SETTINGS["worker_class"]
CANDIDATES = {
    "Maitre's worker": ["-k", OURS],
    "Maitre's worker, 2 processes": ["-k", OURS, "-w", "2"],
    "gevent": ["-k", "gevent"],
    "gthread, 4 threads": ["-k", "gthread", "--threads", "4"],
    "gthread, 100 threads": ["-k", "gthread", "--threads", "100"],
    "sync, 4 processes": ["-k", "sync", "-w", "4"],
}
STALLS = (
    b"GET / HTTP/1.1\r\nHost: a",  # half a head
    b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{",  # half a body
    b"GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n",  # and then never hangs up
)


def load_beside_stalled_clients(url: str) -> wrk.Load:
    with ExitStack() as clients:
        for number in range(STALLED):
            client = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            clients.enter_context(client).sendall(STALLS[number % len(STALLS)])
        return wrk.load(url, SECONDS)


def measure(arguments: list[str]) -> list[float]:
    with rig.bare(arguments) as server:
        wrk.load(server.url, seconds=2)  # warms every process up
        calm, stalled = wrk.load(server.url, SECONDS), load_beside_stalled_clients(server.url)
        return [*calm[:2], server.memory_mb()[0], stalled.per_second / calm.per_second]


def run(scratch: Path) -> None:
    # In rounds, so that the machine's drift falls on every candidate alike.
    found = np.median([list(map(measure, CANDIDATES.values())) for _ in range(ROUNDS)], axis=0)
    ours = found[0, :3]
    print_table(
        ["Worker", "Throughput", "p99", "Memory", f"Kept beside {STALLED} stalled clients"],
        (
            [name, *(f"{ratio:.2f}x" for ratio in figures[:3] / ours), f"{figures[3]:.0%}"]
            for name, figures in zip(CANDIDATES, found, strict=True)
        ),
    )
    print("\n1x: {:,.0f} a second, {:.0f} ms, {:.0f} MB".format(*ours))
