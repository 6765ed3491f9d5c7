"""A tablet that keeps its own tab and uploads it, so it needs no staff."""

import random
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from firmware_sim.device import Device
from firmware_sim.link import Json, Link, Offline
from firmware_sim.worlds.guests.parties import Guests, Party
from firmware_sim.worlds.tastes import Meal, meal_at

POLLS_A_SESSION = 3


class Tablet(Device):
    uploads = "sessions"
    shown: Json = None

    def __init__(
        self, link: Link, world: Guests, dice: random.Random, meal: Meal | None = None
    ) -> None:
        """Without a `meal`, the guests have lunch or dinner by this machine's clock."""
        super().__init__(link, dice)
        self.world, self.meal = world, meal

    def serve(self, id: str, at: datetime | None = None) -> Json:
        party = self.choose(f"session={id}", 1 if at else POLLS_A_SESSION)
        lines = self.picker.lines(party.items, self.dice)
        return self.session(id, party) | {"started_at": at and at.isoformat(), "lines": lines}

    def choose(self, query: str, polls: int, avoided: Collection[str] = ()) -> Party:
        """New guests read the menu in the order that the appliance gives."""
        self.shown = {"sequence_id": None, "categories": self.on_sale(avoided)}  # while offline
        with suppress(Offline):
            for _ in range(polls):
                self.shown = self.link.get(f"/v1/sequence?{query}")
        meal = self.meal or meal_at(datetime.now().hour)
        return self.world.party([c["items"] for c in self.shown["categories"]], meal, self.dice)

    def session(self, id: str, party: Party) -> Json:
        """All but its lines."""
        return {
            "id": id,
            "sequence_id": self.shown["sequence_id"],
            "duration_s": party.duration_s,
            "covers": party.covers,
            "feedback": party.feedback,
        }
