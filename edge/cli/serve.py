"""`maitre serve`: check what can be checked, then become gunicorn."""

import os
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import click

from edge.cli import options
from edge.errors import BadInput, NeedsRepair
from edge.store import files
from edge.store.database import Store

# The worker of a killed server takes a moment to notice, and holds the lock and port until then.
_PREDECESSOR_WAIT_S = 5


@click.command()
@click.option(
    "--bind",
    default="127.0.0.1:8080",
    show_default=True,
    metavar="HOST:PORT",
    help="Use 0.0.0.0:8080 to serve the whole LAN. Port 0 takes any free port.",
)
@options.data
def serve(bind: str, folder: Path) -> None:
    """Serve tablets and boards until stopped."""
    Store(folder).close()  # a missing, damaged or too new database is reported here, in one line
    held = files.lock(folder / "serve.lock", _PREDECESSOR_WAIT_S)
    if held is None:
        raise NeedsRepair(f"another `maitre serve` is using {folder}; stop it first")
    listener = _listen(bind)
    host, port = listener.getsockname()[:2]
    click.echo(f"Listening on http://{f'[{host}]' if ':' in host else host}:{port}")
    for descriptor in (held, listener.fileno()):
        os.set_inheritable(descriptor, True)
    # A fresh interpreter, so that gunicorn's parent holds none of this command's imports.
    command = [sys.executable, "-P", "-m", "edge.web.server", str(folder), str(listener.fileno())]
    os.execve(sys.executable, command, os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def _listen(bind: str) -> socket.socket:
    try:
        address = urlsplit(f"//{bind}")
        if address.hostname is None or address.port is None:
            raise ValueError("expected HOST:PORT, such as 0.0.0.0:8080")
        family = socket.AF_INET6 if ":" in address.hostname else socket.AF_INET
        return socket.create_server((address.hostname, address.port), family=family, backlog=2048)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot listen on {bind}: {error}", "--bind") from None
