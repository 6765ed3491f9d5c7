"""A table's tablet."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from firmware_sim.device import Device
from firmware_sim.link import Json, Offline

POLLS_A_SESSION = 3


class Tablet(Device):
    uploads = "sessions"
    shown: Json = None

    def serve(self, id: str) -> Json:
        shown = {"sequence_id": None, "categories": self.on_sale()}  # all it has while offline
        with suppress(Offline):
            for _ in range(POLLS_A_SESSION):
                shown = self.link.get(f"/v1/sequence?session={id}")
        self.shown = shown
        party = self.guests.party(self.shown["categories"], self.dice)
        return {
            "id": id,
            "sequence_id": shown["sequence_id"],
            "started_at": (datetime.now(UTC) - timedelta(seconds=party.duration_s)).isoformat(),
            "duration_s": party.duration_s,
            "covers": party.covers,
            "lines": self.lines(party.items),
            "feedback": party.feedback,
        }
