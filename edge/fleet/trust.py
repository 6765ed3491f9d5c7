"""Which keys a store trusts, and how a trusted key hands over to another.

1. A rotation counts only if a key that is trusted at that point signed it.
2. A retired key is never trusted again, so an old rotation cannot be replayed.
3. A rotation that would leave no trusted key is ignored.

One retained message holds every rotation in order, so a store that missed several follows them all.
"""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.reports import parsed
from edge.fleet.tracks import Track

Key = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class KeyRotation(Struct, frozen=True):
    """`last_release` undoes a leap in release numbers that a stolen key may have made."""

    add: Key
    retire: tuple[Key, ...]
    last_release: Annotated[int, Meta(ge=0)]


class Trust(Struct, frozen=True):
    """A floor is the number that the next release of a model, or of a menu, must exceed."""

    keys: frozenset[str] = frozenset()
    retired: frozenset[str] = frozenset()
    floor: int = 0
    menu_floor: int = 0

    def floor_of(self, track: Track) -> int:
        return self.floor if track is Track.MODEL else self.menu_floor

    def with_floor(self, track: Track, floor: int) -> "Trust":
        return (
            replace(self, floor=floor) if track is Track.MODEL else replace(self, menu_floor=floor)
        )

    def at_most(self, floor: int, menu_floor: int) -> "Trust":
        return replace(
            self, floor=min(self.floor, floor), menu_floor=min(self.menu_floor, menu_floor)
        )

    def following(self, chain: Iterable[Envelope]) -> "Trust":
        trust = self
        for envelope in chain:
            if envelope.key in trust.keys and (rotation := rotation_in(envelope)):
                trust = trust._after(rotation)
        return trust

    def with_keys(self, keys: frozenset[str]) -> "Trust":
        """Keys given by hand. If it has heard of none of them, they are another head office's."""
        if keys.isdisjoint(self.keys | self.retired):
            return Trust(keys)
        return replace(self, keys=(self.keys | keys) - self.retired)

    def _after(self, rotation: KeyRotation) -> "Trust":
        retired = self.retired.union(rotation.retire)
        keys = (self.keys | {rotation.add}) - retired
        if not keys or (keys, retired) == (self.keys, self.retired):
            return self
        last = rotation.last_release
        return replace(self, keys=keys, retired=retired).at_most(last, last)


def chain_in(payload: bytes) -> list[Envelope]:
    return parsed(payload, list[Envelope]) or []


def rotation_in(envelope: Envelope) -> KeyRotation | None:
    return parsed(envelope.signed, KeyRotation) if envelope.is_genuine(Purpose.ROTATION) else None
