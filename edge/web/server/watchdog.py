"""Tells systemd that the appliance is ready, and then that it is alive, each only when it is so.

The evidence is a real request to its own port, through the event loop and Flask. A full disk or
a lost broker is no reason to restart, and so none to stay silent.
"""

import logging
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException

from edge.app.site import Site
from edge.web.server.systemd import tell

_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_WHILE_STARTING_S = 0.2
_PINGS_A_PERIOD = 6

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watchdog:
    systemd: str
    period_s: float
    host: str
    port: int

    def start(self, site: Site) -> None:
        threading.Thread(target=self._run, args=[site], name="watchdog", daemon=True).start()

    def _run(self, site: Site) -> None:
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
