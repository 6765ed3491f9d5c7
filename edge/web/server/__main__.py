"""The serving process: `python -m edge.web.server FOLDER DESCRIPTOR PROXIES RATE`.

One worker process. Snapshots, lanes and the learning window then exist only once.
"""

import gc
import logging
import os
import pkgutil
import resource
import socket
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.workers import base

from edge.web.server import systemd

CONNECTIONS = 4_000
SETTINGS: dict[str, Any] = {
    "worker_class": "edge.web.server.worker.Worker",
    "workers": 1,
    "worker_connections": CONNECTIONS,
    "keepalive": 75,  # tablets poll every few seconds, and should not reconnect each time
    "graceful_timeout": 10,
    "control_socket_disable": True,
    "proc_name": "maitre",
    # The heartbeat file is touched every second, which would wear an SD card.
    "worker_tmp_dir": "/dev/shm" if Path("/dev/shm").is_dir() else None,
}


class _WorkerToBe(base.Worker):  # type: ignore[misc]
    """Becomes the real worker after the fork, which spares the parent a copy of gevent."""

    def init_process(self) -> None:
        real = pkgutil.resolve_name(SETTINGS["worker_class"])
        self.__class__, self.worker_connections = real, self.cfg.worker_connections
        real.init_process(self)


class Server(BaseApplication):  # type: ignore[misc]
    _worker: base.Worker

    def __init__(self, folder: Path, descriptor: int, proxies: int, device_rate: int) -> None:
        self._device_rate = device_rate
        self._folder, self._descriptor, self._proxies = folder, descriptor, proxies
        # Hidden from gunicorn, which would say "ready" before anything has loaded.
        self._systemd = os.environ.pop("NOTIFY_SOCKET", None)
        with socket.socket(fileno=os.dup(descriptor)) as listener:
            self._address = listener.getsockname()[:2]
        self._cleanup = ExitStack()
        super().__init__()

    def load_config(self) -> None:
        own = {
            "bind": f"fd://{self._descriptor}",
            "worker_class": _WorkerToBe,
            "post_fork": lambda arbiter, worker: setattr(self, "_worker", worker),
            "worker_exit": lambda arbiter, worker: self._cleanup.close(),
        }
        for name, value in (SETTINGS | own).items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # Imported in the worker: the parent stays small, and threads would not survive the fork.
        from werkzeug.middleware.proxy_fix import ProxyFix

        from edge.app.site import Site
        from edge.fleet.member import release_watch
        from edge.runtime import hang_detector
        from edge.web.app import create_app

        with suppress(OSError):  # a full disk must not stop the menu
            release_watch.record_crashes(self._folder)
        site = self._cleanup.enter_context(closing(Site(self._folder)))
        with hang_detector.vouching(self._say_alive):
            site.open_if_set_up()
        if self._systemd:
            period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
            systemd.Watchdog(self._systemd, period_s, *self._address).start(site)
        app = create_app(site, self._device_rate)
        gc.freeze()  # or each full collection would walk all the code, with requests waiting
        return ProxyFix(app, x_for=self._proxies, x_proto=self._proxies) if self._proxies else app

    def _say_alive(self) -> None:
        self._worker.tmp.notify()
        systemd.ask_for_time(self._systemd)


def main(folder: str, *numbers: str) -> None:
    logging.basicConfig(level=logging.INFO, format="[%(asctime)s] [%(levelname)s] %(message)s")
    # While a learner computes, a request waits this long to get the interpreter.
    sys.setswitchinterval(0.0001)
    # A page makes thousands of objects that free themselves. Each collection would stop all polls.
    gc.set_threshold(20_000)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2 * CONNECTIONS)), hard))
    gc.freeze()  # so that the worker goes on sharing this process's pages
    Server(Path(folder), *map(int, numbers)).run()


if __name__ == "__main__":
    main(*sys.argv[1:])
