"""Finished records wait here until the appliance has given each a result."""

from datetime import UTC, datetime
from typing import Literal

from firmware_sim.link import Json, Link, Offline

BATCH = 50


def clock() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Outbox:
    def __init__(self, link: Link, kind: Literal["sessions", "orders"]) -> None:
        self.waiting: list[Json] = []
        self.results: dict[str, str] = {}  # record id -> status
        self._link, self._kind = link, kind

    def flush(self) -> bool:
        """Whether the outbox is now empty. Every status is final; only silence means resend."""
        while self.waiting:
            body = {"sent_at": clock(), self._kind: self.waiting[:BATCH]}
            try:
                answer = self._link.send("POST", f"/v1/{self._kind}", body)
            except Offline:
                return False
            self.results |= {result["id"]: result["status"] for result in answer["results"]}
            del self.waiting[:BATCH]
        return True
