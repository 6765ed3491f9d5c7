"""Real Spark and Ray clusters of one node, to reach by address."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from pyspark.find_spark_home import _find_spark_home

from benchmarks.machine import free_port

_PATIENCE_S = 120


def require_loopback_only() -> None:
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes or socket.gethostname() != "localhost":
        sys.exit("Ray listens on every interface; run this through scripts/loopback-only")


@contextmanager
def spark() -> Iterator[str]:
    require_loopback_only()
    launcher, port = Path(_find_spark_home(), "bin/spark-class"), free_port()
    address, role = f"spark://127.0.0.1:{port}", "org.apache.spark.deploy."
    with (
        TemporaryDirectory() as work,
        _running([launcher, f"{role}master.Master", "--host", "127.0.0.1", "--port", str(port)]),
        _running([launcher, f"{role}worker.Worker", "--work-dir", work, address]),
    ):
        _wait_for(port)
        yield address


@contextmanager
def ray(processors: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Its address, and the environment that a driver needs."""
    require_loopback_only()
    with TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        port = free_port()
        settings = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "GLOO_SOCKET_IFNAME": "lo",
        }
        head = [
            Path(sys.executable).with_name("ray"),
            "start",
            "--head",
            "--block",
            f"--port={port}",
        ]
        sizes = [f"--num-cpus={processors}", f"--object-store-memory={2**29}"]
        with _running([*head, *sizes, "--include-dashboard=false"], settings):
            _wait_for(port)
            yield f"127.0.0.1:{port}", settings


def kill_a_worker(driver: subprocess.Popen[str], checkpoints: Path) -> int:
    """One of a local run's, once it has a checkpoint. The answer names its network namespace."""
    while not any("step-" in f.read_text() for f in checkpoints.glob("*/checkpoint_manager*.json")):
        if driver.poll() is not None:
            raise RuntimeError("the run ended before its first checkpoint")
        time.sleep(0.05)
    family = psutil.Process(driver.pid).children(recursive=True)
    worker = next(one for one in family if _title(one).startswith("ray::RayTrainWorker"))
    network = Path(f"/proc/{worker.pid}/ns/net").stat().st_ino
    worker.kill()
    return network


def _title(process: psutil.Process) -> str:
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


@contextmanager
def _running(command: list[str | Path], settings: dict[str, str] | None = None) -> Iterator[None]:
    quiet = subprocess.DEVNULL
    process = psutil.Popen(command, env=settings, stdout=quiet, stderr=quiet)
    try:
        yield
    finally:
        family = [process, *process.children(recursive=True)]
        for one in family:
            with suppress(psutil.NoSuchProcess):
                one.kill()
        process.wait()


def _wait_for(port: int) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    raise TimeoutError(f"nothing listens on port {port}")
