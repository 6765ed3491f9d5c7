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

from benchmarks.report import print_table
from edge.web.server import SETTINGS

SECONDS, CLIENTS, STALLED = 6, 160, 50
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
    ((rate,), (p99, unit)) = (
        re.findall(r"Requests/sec: +(\S+)", out),
        *re.findall(r"99% +([\d.]+)(\w+)", out),
    )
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


def rows() -> Iterator[list[str]]:
    ours = None
    for name, arguments in CANDIDATES.items():
        with gunicorn(arguments) as (port, pid):
            calm, stalled, memory = load(port), load_beside_stalled_clients(port), memory_mb(pid)
        ours = ours or (calm, memory)
        yield [
            name,
            f"{calm.per_second / ours[0].per_second:.2f}x",
            f"{calm.p99_ms / ours[0].p99_ms:.2f}x",
            f"{stalled.per_second / calm.per_second:.0%}",
            f"{memory / ours[1]:.1f}x",
        ]
    if ours:
        print(
            f"\n1x: {ours[0].per_second:,.0f} a second, {ours[0].p99_ms:.0f} ms, {ours[1]:.0f} MB"
        )


if __name__ == "__main__":
    kept = f"Throughput kept beside {STALLED} stalled clients"
    print_table(["Worker", "Throughput", "p99", kept, "Memory"], rows())
