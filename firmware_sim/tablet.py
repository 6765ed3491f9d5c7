"""A table's tablet."""

import random
from contextlib import suppress
from datetime import datetime

from firmware_sim.device import Device
from firmware_sim.link import Json, Link, Offline
from firmware_sim.tastes import Meal
from firmware_sim.world import World

POLLS_A_SESSION = 3
_LUNCH_HOURS = range(5, 16)


class Tablet(Device):
    uploads = "sessions"
    shown: Json = None

    def __init__(
        self, link: Link, world: World, dice: random.Random, meal: Meal | None = None
    ) -> None:
        """Without a `meal`, the guests have lunch or dinner by this machine's clock."""
        super().__init__(link, dice)
        self.world, self.meal = world, meal

    def serve(self, id: str, at: datetime | None = None) -> Json:
        shown = {"sequence_id": None, "categories": self.on_sale()}  # all it has while offline
        with suppress(Offline):
            for _ in range(1 if at else POLLS_A_SESSION):
                shown = self.link.get(f"/v1/sequence?session={id}")
        self.shown = shown
        meal = self.meal or ("lunch" if datetime.now().hour in _LUNCH_HOURS else "dinner")
        party = self.world.party([c["items"] for c in self.shown["categories"]], meal, self.dice)
        return {
            "id": id,
            "sequence_id": shown["sequence_id"],
            "started_at": at and at.isoformat(),
            "duration_s": party.duration_s,
            "covers": party.covers,
            "lines": self.lines(party.items),
            "feedback": party.feedback,
        }
