"""The stores whose figures are asked for, and how far head office has them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property

from edge.core.errors import NeedsRepair, NotFound
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.settings import Settings
from edge.db import Tx
from edge.fleet.office import collected
from edge.fleet.office.collected import Member
from edge.fleet.records import StoreProfile

_LONG_OUTBOX = 500  # more than one batch takes


class Sharing(StrEnum):
    CURRENT = "current"
    BEHIND = "behind"  # it has sales that it has yet to send
    OFFLINE = "offline"  # so it may have
    OFF = "off"
    CLOSED = "closed"  # by `maitre fleet forget`


SHARING_WORDS = {
    Sharing.CURRENT: "up to date",
    Sharing.BEHIND: "has more to send",
    Sharing.OFFLINE: "offline",
    Sharing.OFF: "does not share",
    Sharing.CLOSED: "closed",
}


@dataclass(frozen=True)
class Store:
    id: str
    member: Member | None
    profile: StoreProfile | None  # None until it has sent a batch
    announced: StoreProfile | None = None

    @cached_property
    def sharing(self) -> Sharing:
        if not self.member:
            return Sharing.CLOSED
        if self.member.health.waiting is None:
            return Sharing.OFF
        if not self.member.is_online:
            return Sharing.OFFLINE
        return Sharing.BEHIND if self._is_behind else Sharing.CURRENT

    @property
    def currency(self) -> Currency | None:
        return self.profile.money if self.profile else None

    @property
    def region(self) -> str | None:
        return said.region if (said := self.announced or self.profile) else None

    @property
    def name(self) -> str | None:
        return said.name if (said := self.announced or self.profile) else None

    @cached_property
    def settings(self) -> Settings | None:
        try:
            return self.profile.settings(self.id) if self.profile else None
        except NeedsRepair:
            return None

    def has_sent(self, day: date) -> bool:
        """Whether head office has all that the store has of this day, but for the last minute."""
        if self.sharing is Sharing.OFFLINE and self.member and self.settings:
            return not self._is_behind and day < self.settings.business_day(self.member.heard_at)
        return self.sharing in (Sharing.CURRENT, Sharing.CLOSED)

    @property
    def _is_behind(self) -> bool:
        if not (self.member and self.profile):
            return True
        waiting = self.member.health.waiting or 0
        return waiting > (0 if self.member.health.is_behind else _LONG_OUTBOX)


def known(tx: Tx) -> list[Store]:
    """By id. A closed store stays while it has sales."""
    members, profiles = collected.members(tx), collected.profiles(tx)
    has_sales = "SELECT 1 FROM daily_sales WHERE store = ?"
    closed = {
        id for id in profiles.keys() - members.keys() if tx.execute(has_sales, [id]).fetchone()
    }
    announced, ids = collected.announced(tx), sorted(members.keys() | closed)
    return [Store(id, members.get(id), profiles.get(id), announced.get(id)) for id in ids]


def in_region(tx: Tx, region: str) -> frozenset[str]:
    """Also those that have joined, and have yet to serve."""
    announced = collected.announced(tx)
    _require_region(region, (profile.region for profile in announced.values()))
    return frozenset(id for id, profile in announced.items() if profile.region == slug(region))


def _require_region(region: str, of_stores: Iterable[str | None]) -> None:
    if slug(region) not in (regions := sorted(set(filter(None, of_stores)))):
        raise NotFound(
            "no_store_in_region",
            "no store is known in the region {region!r}; the regions are: {known}",
            field="region",
            region=region,
            known=", ".join(regions) or "none",
        )


def chosen(tx: Tx, ids: Iterable[str] = (), region: str | None = None) -> list[Store]:
    """Those with these ids, that are also in this region. By default, all."""
    stores = known(tx)
    if region:
        _require_region(region, (store.region for store in stores))
        stores = [store for store in stores if store.region == slug(region)]
    if unknown := (ids := set(ids)) - {store.id for store in stores}:
        raise NotFound(
            "store_not_heard",
            "no store {store!r} has been heard from{where}",
            field="store",
            store=min(unknown),
            where=f" in {region}" if region else "",
        )
    return [store for store in stores if store.id in ids or not ids]
