"""When each device last called. A poll only notes it in memory, to spare the SD card."""

import time
from datetime import datetime, timedelta

from edge.appliance.clock import Clock
from edge.appliance.setup import SAVE_WAIT_S
from edge.store import devices
from edge.store.database import Store

SAVE_EVERY_S = 15 * 60


class Presence:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self._heard: dict[int, float] = {}
        self._saved_at = time.monotonic()

    def note(self, device: int) -> None:
        self._heard[device] = time.monotonic()

    def last_seen(self, since: float = 0) -> dict[int, datetime]:
        """Of the devices that have called since the appliance started."""
        now, ticks = self._clock.now(), time.monotonic()
        heard = self._heard.copy().items()
        return {device: now - timedelta(seconds=ticks - at) for device, at in heard if at > since}

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        started = time.monotonic()
        if unsaved := self.last_seen(since=self._saved_at):
            with self._store.write(SAVE_WAIT_S) as db:
                devices.set_last_seen(db, unsaved)
        self._saved_at = started
