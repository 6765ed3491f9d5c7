"""What benchmarks ask of this machine."""

import os
import socket
import subprocess
import time
from collections.abc import Sequence
from typing import Any, NamedTuple


class Cost(NamedTuple):
    seconds: float
    processor_s: float
    peak_mib: float


def cost_of(command: Sequence[object], succeeds: bool = True, **settings: Any) -> Cost:
    start, errors = time.perf_counter(), None if succeeds else subprocess.DEVNULL
    child = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors, **settings
    )
    _, status, usage = os.wait4(child.pid, 0)
    if (status == 0) != succeeds:
        raise RuntimeError(f"{command} ended with status {status}")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
