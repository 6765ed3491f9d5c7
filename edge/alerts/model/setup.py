"""All that a person says about alerts."""

import secrets
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from edge.alerts.model.receivers import Address
from edge.core.errors import BadInput, NotFound
from edge.menu.model import hours as opening_hours

MOST_RECEIVERS, LONGEST_SILENCE_MINUTES = 10, 24 * 60
EVERY_STORE = ""

Minutes = Annotated[int, Meta(ge=0, le=LONGEST_SILENCE_MINUTES)]


class Setup(Struct, frozen=True):
    """`hours` and `silent_minutes` are head office's."""

    receivers: dict[str, Address] = {}  # by id
    hours: dict[str, tuple[str, ...]] = {}  # by store
    silent_minutes: Minutes = 10

    def receiver(self, id: str) -> Address:
        if id not in self.receivers:
            raise NotFound("unknown_receiver", "there is no such receiver; it may be removed")
        return self.receivers[id]

    def with_receiver(self, address: Address) -> "Setup":
        if address in self.receivers.values():
            return self
        if len(self.receivers) >= MOST_RECEIVERS:
            raise BadInput(
                "many_receivers", "there are {n} receivers already; remove one", n=MOST_RECEIVERS
            )
        return replace(self, receivers=self.receivers | {secrets.token_hex(3): address})

    def without_receiver(self, id: str) -> "Setup":
        self.receiver(id)
        return replace(self, receivers={key: to for key, to in self.receivers.items() if key != id})

    def with_hours(self, store: str, typed: list[str]) -> "Setup":
        hours = self.hours | {store: opening_hours.tidied(typed)}
        return replace(self, hours={id: ranges for id, ranges in hours.items() if ranges})

    def hours_of(self, store: str) -> tuple[str, ...]:
        return self.hours.get(store) or self.hours.get(EVERY_STORE, ())
