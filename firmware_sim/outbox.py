"""Finished records and tickets wait here until the appliance has given each a result."""

import time
from collections import Counter, deque
from datetime import UTC, datetime
from typing import Literal

from firmware_sim.link import Json, Link, Offline, Refused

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


class TicketQueue:
    """They go one by one, in order, and each says how long it has waited."""

    def __init__(self, link: Link) -> None:
        self.waiting: deque[tuple[Json, float]] = deque()
        self.statuses: Counter[str] = Counter()
        self._link = link

    def add(self, ticket: Json) -> None:
        self.waiting.append((ticket, time.monotonic()))

    def flush(self) -> bool:
        """Whether it is now empty. A refusal is final, such as for a choice that has gone."""
        while self.waiting:
            ticket, since = self.waiting[0]
            body = ticket | {"waited_s": round(time.monotonic() - since, 1)}
            try:
                status = self._link.send("POST", "/v1/tickets", body)["status"]
            except Offline:
                return False
            except Refused:
                status = "refused"
            self.statuses[status] += 1
            self.waiting.popleft()
        return True
