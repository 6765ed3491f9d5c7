"""As many requests as a server will take, from wrk."""

import re
import subprocess
from collections.abc import Sequence
from tempfile import NamedTemporaryFile
from typing import NamedTuple

CONNECTIONS = 160
# Every request is made beforehand, so that wrk is never the slower side.
_SCRIPT = """
local requests, turn = {{ {} }}, 0
function request() turn = turn % #requests + 1; return requests[turn] end
"""


class Load(NamedTuple):
    per_second: float
    p99_ms: float
    requests: int
    failed: int


def load(url: str, seconds: int, requests: Sequence[bytes] = ()) -> Load:
    """`requests` are sent in turn, and again from the first. With none, it gets `url`."""
    with NamedTemporaryFile("w", suffix=".lua") as script:
        texts = (one.decode().replace("\r\n", "\\r\\n") for one in requests)
        script.write(_SCRIPT.format(",\n".join(f"'{text}'" for text in texts)) if requests else "")
        script.flush()
        sizes = "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s"
        out = subprocess.check_output(
            ["wrk", *sizes, "--latency", "-s", script.name, url], text=True
        )
    (rate,), (count,) = (
        re.findall(r"Requests/sec: +(\S+)", out),
        re.findall(r"(\d+) requests in", out),
    )
    ((p99, unit),) = re.findall(r" 99% +([\d.]+)(\w+)", out)
    failed = sum(map(int, re.findall(r"(?:responses:|connect|read|write|timeout) (\d+)", out)))
    return Load(
        float(rate), float(p99) * {"us": 0.001, "ms": 1, "s": 1000}[unit], int(count), failed
    )
