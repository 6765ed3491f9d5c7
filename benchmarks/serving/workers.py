"""Which gunicorn worker, and how many? A bare route on one core, with wrk on another."""

import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.report import print_table
from edge.web.server import SETTINGS

ROUNDS, SECONDS, CLIENTS, STALLED = 3, 5, 160, 50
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


class Load(NamedTuple):
    per_second: float
    p99_ms: float


@contextmanager
def gunicorn(arguments: list[str]) -> Iterator[tuple[int, int]]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [*_on_core(0), sys.executable, "-m", "gunicorn", "benchmarks.bare:app"]
        command += ["--bind", f"fd://{listener.fileno()}", "--keep-alive", "75", *arguments]
        command += ["--no-control-socket", "--log-level", "critical"]
        with subprocess.Popen(command, pass_fds=[listener.fileno()], process_group=0) as server:
            try:
                port = listener.getsockname()[1]
                urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=20).close()
                load(port, seconds=2)  # warms every process up
                yield port, server.pid
            finally:
                os.killpg(server.pid, signal.SIGKILL)


def load(port: int, seconds: int = SECONDS) -> Load:
    command = [*_on_core(-1), "wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}s", "--timeout=30s"]
    out = subprocess.check_output([*command, "--latency", f"http://127.0.0.1:{port}/"], text=True)
    (rate,) = re.findall(r"Requests/sec: +(\S+)", out)
    ((p99, unit),) = re.findall(r" 99% +([\d.]+)(\w+)", out)
    return Load(float(rate), float(p99) * {"us": 0.001, "ms": 1, "s": 1000}[unit])


def load_beside_stalled_clients(port: int) -> Load:
    with ExitStack() as clients:
        for number in range(STALLED):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", port)))
            client.sendall(STALLS[number % len(STALLS)])
        return load(port)


def memory_mb(parent: int) -> float:
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (parent, *children))
    return sum(int(re.findall(r"^Pss: +(\d+)", text, re.MULTILINE)[0]) for text in rollups) / 1024


def _on_core(index: int) -> list[str]:
    return ["taskset", "--cpu-list", str(sorted(os.sched_getaffinity(0))[index])]


def measure(arguments: list[str]) -> list[float]:
    with gunicorn(arguments) as (port, pid):
        calm, stalled = load(port), load_beside_stalled_clients(port)
        return [*calm, memory_mb(pid), stalled.per_second / calm.per_second]


if __name__ == "__main__":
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
