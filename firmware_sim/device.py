"""What tablets and tills share: a link, the last menu they saw, and an outbox."""

import random
import uuid
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import ClassVar, Literal

from firmware_sim.link import Json, Link, Offline
from firmware_sim.outbox import Outbox
from firmware_sim.picking import Picker, suits


class Device(ABC):
    uploads: ClassVar[Literal["sessions", "orders"]]

    def __init__(self, link: Link, dice: random.Random) -> None:
        self.link, self.dice = link, dice
        self.outbox = Outbox(link, self.uploads)
        self.menu: Json = link.get("/v1/menu")
        self.picker = Picker(self.menu)
        # Apart from the seeded dice, so that a second run is not taken for a resend of the first.
        run = uuid.uuid4().hex[:8]
        self._ids = (f"sim-{run}-{number}" for number in count(1))

    def visit(self, at: datetime | None = None, uploads: bool = True) -> Json:
        """One party or car, from arrival to upload. With `at`, it came at that time."""
        self.refresh_menu()
        self.outbox.waiting.append(record := self.serve(next(self._ids), at))
        if uploads:
            self.flush()
        return record

    def flush(self) -> bool:
        """Whether all that it had queued has been answered."""
        return self.outbox.flush()

    def refresh_menu(self) -> None:
        with suppress(Offline):
            if (menu := self.link.get("/v1/menu")) is not self.menu:
                self.menu, self.picker = menu, Picker(menu)

    @abstractmethod
    def serve(self, id: str, at: datetime | None = None) -> Json:
        """The finished record."""

    def on_sale(self, avoided: Collection[str] = ()) -> list[Json]:
        """The last menu seen, in the shape of a sequence."""
        return [
            {"id": c["id"], "items": [i["id"] for i in c["items"] if suits(i, avoided)]}
            for c in self.menu["categories"]
        ]
