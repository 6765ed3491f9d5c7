"""What the server serves: a data folder, and its appliance once there is a restaurant in it."""

import threading
from contextlib import ExitStack
from pathlib import Path

from edge.appliance.demo_links import DemoLinks
from edge.appliance.first_run import FirstRun
from edge.appliance.running import Appliance
from edge.errors import NotSetUp
from edge.restaurant.logins import Login
from edge.store.database import Store


class Site:
    def __init__(self, folder: Path, appliance: Appliance | None = None) -> None:
        self.first_run, self.demo = FirstRun(folder), DemoLinks.read(folder)
        self._appliance, self._lock, self._cleanup = appliance, threading.Lock(), ExitStack()

    @property
    def appliance(self) -> Appliance | None:
        """A restaurant may appear at any time, from the first-run page or from `maitre init`."""
        return self._appliance or (self.open() if self.first_run.has_restaurant else None)

    def open(self) -> Appliance:
        if self._appliance:
            return self._appliance
        with self._lock:
            if not self.first_run.has_restaurant:
                raise NotSetUp("this appliance is not set up yet; open its address in a browser")
            if self._appliance is None:
                appliance = Appliance(self._cleanup.enter_context(Store(self.first_run.folder)))
                appliance.start()
                self._cleanup.callback(appliance.stop)
                self._appliance = appliance
            return self._appliance

    def close(self) -> None:
        self._cleanup.close()

    @property
    def is_owned(self) -> bool:
        return bool(self.appliance and self.appliance.setup.current.has_logins)

    @property
    def origins(self) -> tuple[str, ...]:
        return self._appliance.setup.current.origins if self._appliance else ()

    def login_of(self, token: str) -> Login | None:
        return self.appliance.setup.current.login_with(token) if self.appliance else None
