"""`maitre serve`: check what can be checked, then become gunicorn."""

import os
import socket
import sys
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from edge.cli import options
from edge.core import limits
from edge.db import Db, files, read_only
from edge.db.database import SERVE_LOCK
from edge.runtime import hang_detector
from edge.system.backup import repair
from edge.system.first_run import FirstRun
from edge.web.server import systemd

# The worker of a killed server takes a moment to notice, and holds the lock and port until then.
_PREDECESSOR_WAIT_S = 5
_FRUGAL = {
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would keep a heap for each thread, and keep large arrays' memory once they are freed.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**17),
    "PYTHONNODEBUGRANGES": "1",  # tracebacks keep their lines, and lose their columns
}


@click.command()
@click.option(
    "--bind",
    default="127.0.0.1:8080",
    show_default=True,
    metavar="HOST:PORT",
    help="Use 0.0.0.0:8080 to serve the whole LAN. Port 0 takes any free port.",
)
@click.option(
    "--behind-proxy",
    is_flag=True,
    help="Believe X-Forwarded-For and -Proto. Bind where only the proxy can connect.",
)
@click.option(
    "--device-rate",
    type=click.IntRange(0),
    default=limits.DEVICE_CALLS_A_SECOND,
    show_default=True,
    help="Calls a second for each device. 0 is no limit.",
)
@options.data
def serve(bind: str, behind_proxy: bool, device_rate: int, folder: Path) -> None:
    """Serve the console, tablets and boards until stopped.

    Until the console has a password, this prints the one-time code that sets it.
    """
    is_default = (
        click.get_current_context().get_parameter_source("folder") is ParameterSource.DEFAULT
    )
    if not (is_default or folder.is_dir()):  # mistyped, or on a disk that is not mounted
        remedy = "run `maitre init`, or make the folder to set a restaurant up in a browser"
        raise click.ClickException(f"{folder} does not exist; {remedy}")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files.keep_or_release_reserve(folder)
    held = files.lock(folder / SERVE_LOCK, _PREDECESSOR_WAIT_S)
    if held is None:
        raise click.ClickException(f"another `maitre serve` is using {folder}; stop it first")
    ask_for_time = partial(systemd.ask_for_time, os.environ.get("NOTIFY_SOCKET"))
    with hang_detector.vouching(ask_for_time), hang_detector.long_work():  # a migration or a repair
        code = _check(folder)
    listener = _listen(bind)
    host, port = listener.getsockname()[:2]
    click.echo(f"Listening on {_url(host, port)}")
    if code:
        name = f"{socket.gethostname()}.local" if ip_address(host).is_unspecified else host
        page = "/setup" if behind_proxy else f"{_url(name, port)}/setup"
        click.echo(f"To set up the console, open {page} and enter {code}")
    for descriptor in (held, listener.fileno()):
        os.set_inheritable(descriptor, True)
    # A fresh interpreter, so that gunicorn's parent holds none of this command's imports.
    command = [sys.executable, "-P", "-m", "edge.web.server", str(folder), str(listener.fileno())]
    command += [str(int(behind_proxy)), str(device_rate)]
    os.execve(sys.executable, command, os.environ | _FRUGAL)


def _check(folder: Path) -> str | None:
    """That the database opens. The result is the one-time code, if one is needed."""
    if not read_only.is_so(folder):
        return repair.repairing(folder, FirstRun(folder).code_if_unowned)
    Db(folder).close()
    click.echo(f"Warning: {read_only.PROBLEM}.", err=True)
    return None


def _url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _listen(bind: str) -> socket.socket:
    try:
        address = urlsplit(f"//{bind}")
        if address.hostname is None or address.port is None:
            raise ValueError("expected HOST:PORT, such as 0.0.0.0:8080")
        family = socket.AF_INET6 if ":" in address.hostname else socket.AF_INET
        return socket.create_server((address.hostname, address.port), family=family, backlog=2048)
    except (OSError, ValueError) as error:
        raise click.ClickException(f"--bind: cannot listen on {bind}: {error}") from None


@click.command(name="setup-code")
@options.data
def setup_code(folder: Path) -> None:
    """Print a one-time code with which /setup sets the owner's password, also a forgotten one."""
    if not folder.is_dir():
        raise click.ClickException(
            f"{folder} does not exist; pass the appliance's folder with --data"
        )
    click.echo(FirstRun(folder).issue_code())
