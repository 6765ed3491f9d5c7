"""A new store takes its chain's warm start, and an older one that shares contributes to it."""

import math
import time
from collections.abc import Callable

import msgspec

from edge.core.settings import now
from edge.db import Db, changes, restaurant
from edge.fleet import topics, warm_start
from edge.fleet.link import Link, Message
from edge.fleet.member.membership import TRUST
from edge.fleet.topics import EVERY_STORE, Leaf
from edge.fleet.warm_start import NEW_SESSIONS, Learned
from edge.sales.sql import outbox, sessions
from edge.sequencing import sql as sequencing_sql
from edge.sequencing.model.choice.sharing import Summary, is_plausible

LOOK_EVERY_S = 10.0
_SEND_EVERY_S = 24 * 3600
_KEPT_S = 90 * 24 * 3600  # by the broker, so that a store that has gone drops out
_DOWN = topics.of(EVERY_STORE, Leaf.WARM_START)


class Sharing:
    def __init__(self, db: Db, store_id: str, summarise: Callable[[], Summary | None]) -> None:
        self._db, self._summarise = db, summarise
        self._up = topics.of(store_id, Leaf.LEARNED)
        self._offered = b""
        self._shared: bool | None = None
        self._look_at = self._send_at = 0.0

    def connect(self, link: Link) -> None:
        self._shared, self._look_at = None, 0.0
        with self._db.read() as tx:
            if sessions.count_served(tx, NEW_SESSIONS) < NEW_SESSIONS:
                link.subscribe(_DOWN)

    def take(self, link: Link, message: Message) -> None:
        if message.topic == _DOWN:
            self._offered, self._look_at = message.payload, 0.0

    def step(self, link: Link) -> None:
        if time.monotonic() < self._look_at:
            return
        self._look_at = time.monotonic() + LOOK_EVERY_S
        with self._db.read() as tx:
            is_new = sessions.count_served(tx, NEW_SESSIONS) < NEW_SESSIONS
            shares = outbox.is_open(tx) and not is_new
        if is_new and self._offered:
            self._adopt()
        if shares != self._shared or time.monotonic() >= self._send_at:
            summary = self._summarise() if shares else None
            payload = msgspec.json.encode(Learned(1, now(), summary)) if summary else b""
            link.publish(self._up, payload, True, _KEPT_S)
            self._shared = shares
            self._send_at = time.monotonic() + (_SEND_EVERY_S if shares else math.inf)

    def _adopt(self) -> None:
        """One that is not trusted is kept, since a key rotation may be on its way."""
        with self._db.read() as tx:
            trust, before = TRUST.get(tx), sequencing_sql.WARM_START.get(tx)
        if not (learned := trust and warm_start.signed_by(trust.keys, self._offered)):
            return
        if learned.summary != before and is_plausible(learned.summary):
            with self._db.write() as tx:
                sequencing_sql.WARM_START.put(tx, learned.summary)
                restaurant.setup_changed(tx)
                what = f"Ranking dishes starts from {learned.summary.sessions:,} sessions"
                moment = restaurant.corrected_now(tx)
                changes.log(tx, moment, "head office", f"{what} at the chain's other stores.")
        self._offered = b""
