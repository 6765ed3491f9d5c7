"""What the server tells systemd, as sd_notify(3) describes it."""

import logging
import socket
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # gunicorn's parent process imports this module, and must stay small
    from edge.app.site import Site

_MORE_TIME_S = 120  # as much as a start has in maitre.service
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_WHILE_STARTING_S = 0.2
_PINGS_A_PERIOD = 6

log = logging.getLogger(__name__)


def tell(address: str, state: str) -> None:
    """`address` is the value of NOTIFY_SOCKET."""
    address = address.replace("@", "\0", 1) if address[0] == "@" else address
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(state.encode(), address)
    except OSError as error:
        log.error("Could not reach systemd: %s", error)


def ask_for_time(address: str | None) -> None:
    """It puts off the timeouts of both the start and the watchdog."""
    if address:
        tell(address, f"EXTEND_TIMEOUT_USEC={_MORE_TIME_S * 10**6}")


@dataclass(frozen=True)
class Watchdog:
    """Says "ready", and then "alive", each only when it is so.

    The evidence is a real request to the server's own port, through the event loop. A full disk or
    a lost broker is no reason to restart, and so none to stay silent.
    """

    systemd: str
    period_s: float
    host: str
    port: int

    def start(self, site: "Site") -> None:
        threading.Thread(target=self._run, args=[site], name="watchdog", daemon=True).start()

    def _run(self, site: "Site") -> None:
        # With no restaurant yet, being ready means showing the first-run page.
        while self._problem_at("/readyz" if site.first_run.has_restaurant else "/healthz"):
            time.sleep(_WHILE_STARTING_S)
        tell(self.systemd, "READY=1\nWATCHDOG=1")
        while self.period_s:
            time.sleep(self.period_s / _PINGS_A_PERIOD)
            if problem := self._problem_at("/healthz"):
                log.error("The health check failed: %s", problem)
            else:
                tell(self.systemd, "WATCHDOG=1")

    def _problem_at(self, path: str) -> str | None:
        host, patience_s = _LOOPBACK.get(self.host, self.host), self.period_s / 3 or None
        try:
            with closing(HTTPConnection(host, self.port, patience_s)) as connection:
                connection.request("GET", path)
                response = connection.getresponse()
                return None if response.status == 200 else response.read().decode()
        except (OSError, HTTPException) as error:
            return repr(error)
