"""Servers pinned to one core, and what /proc says of them."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from edge.web.server.__main__ import SETTINGS
from firmware_sim.link import Link

ROOT = Path(__file__).parents[2]
CORES = sorted(os.sched_getaffinity(0))
OUR_WORKER = (
    "-k",
    SETTINGS["worker_class"],
    "--worker-connections",
    str(SETTINGS["worker_connections"]),
)


@dataclass(frozen=True)
class Server:
    process: psutil.Popen
    url: str
    began: float

    @property
    def family(self) -> list[psutil.Process]:
        """gunicorn's parent, its workers, and a model's self-test while one runs."""
        return [self.process, *self.process.children(recursive=True)]

    def memory_mb(self) -> tuple[float, float]:
        """All that the worker has resident and what the others have besides; then the plain sum."""
        *others, worker = sorted(
            (one.memory_full_info() for one in self.family), key=lambda m: m.rss
        )
        alone, shared = (sum(getattr(one, size) for one in others) for size in ("uss", "rss"))
        return (worker.rss + alone) / 1e6, (worker.rss + shared) / 1e6

    def processor_s(self) -> float:
        return sum(sum(one.cpu_times()[:2]) for one in self.family)

    def written_bytes(self) -> np.ndarray:
        """As passed to `write`, and as the kernel reckons that they reach the disk."""
        counters = [one.io_counters() for one in self.family]
        return np.sum([(one.write_chars, one.write_bytes) for one in counters], axis=0)

    def open_files(self) -> int:
        return sum(one.num_fds() for one in self.family)

    def link(self, token: str) -> closing[Link]:
        return closing(Link(self.url, token, timeout_s=60))

    def until_idle(self) -> None:
        """Loading, learning and the first spare copy are done."""
        before = -1.0
        while True:
            with suppress(psutil.NoSuchProcess):
                if (spent := self.processor_s()) - before < 0.05:
                    return
                before = spent
            time.sleep(1)


def processor_clock(pid: int) -> int:
    """For `time.clock_gettime`, as Linux numbers it. /proc counts only in hundredths."""
    return ~pid << 3 | 2


def load_from_the_other_core() -> None:
    os.sched_setaffinity(0, CORES[-1:])


def running(code: Path) -> dict[str, Any]:
    """What makes a child process import that checkout."""
    return {"cwd": code, "env": os.environ | {"PYTHONPATH": str(code)}}


@contextmanager
def maitre(folder: Path, port: int = 0, wait: bool = True, code: Path = ROOT) -> Iterator[Server]:
    """It ends by SIGKILL. `code` is the checkout to run."""
    command = [
        sys.executable,
        "-m",
        "edge",
        "serve",
        "--data",
        folder.absolute(),
        "--bind",
        f"127.0.0.1:{port}",
    ]
    began = time.perf_counter()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with _pinned(command, **streams, **running(code)) as process:
        url = process.stdout.readline().split()[-1] if wait else f"http://127.0.0.1:{port}"
        yield Server(process, url, began)


@contextmanager
def bare(worker: Sequence[str] = OUR_WORKER) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        command = [sys.executable, "-m", "gunicorn", "benchmarks.serving.bare:app", *worker]
        command += ["--bind", f"fd://{listener.fileno()}", "--keep-alive", "75"]
        command += ["--no-control-socket", "--log-level", "critical"]
        with _pinned(command, pass_fds=[listener.fileno()]) as process:
            server = Server(process, f"http://127.0.0.1:{listener.getsockname()[1]}", 0)
            with server.link("") as link:
                link.get("/")
            yield server


@contextmanager
def _pinned(command: Sequence[object], **settings: object) -> Iterator[psutil.Popen]:
    pin = partial(os.sched_setaffinity, 0, CORES[:1])
    with psutil.Popen(command, process_group=0, preexec_fn=pin, **settings) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
