"""Both engines wait for minutes on a cluster that is not there, so we knock first."""

import socket
from urllib.parse import urlsplit

from edge.core.errors import BadInput

_PATIENCE_S = 5


def require_answer(address: str, option: str) -> None:
    """`address` is `HOST:PORT`, or several with commas, of which one must answer."""
    problem: object = None
    for one in address.split(","):
        try:
            parts = urlsplit(f"//{one}")
            if not (parts.hostname and parts.port):
                raise ValueError("it needs a host and a port")
            socket.create_connection((parts.hostname, parts.port), _PATIENCE_S).close()
        except (OSError, ValueError) as error:
            problem = error
        else:
            return
    raise BadInput(f"nothing answers at {address} ({problem})", option)
