"""Joining two edits that began from the same values, so that neither undoes the other."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Clash(NamedTuple):
    """A field that both sides changed, and differently."""

    field: str
    base: Any
    current: Any
    proposed: Any


def merged(
    base: Mapping[str, Any], current: Mapping[str, Any], proposed: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Clash]]:
    """The current values, with what `proposed` changes of `base`. In a clash, the current stays.

    A frozenset gains and loses single members, so two changes to it never clash.
    """
    values, clashes = dict(current), []
    for field, new in proposed.items():
        old, now = base[field], current[field]
        if new in (old, now):
            continue
        if now == old:
            values[field] = new
        elif isinstance(new, frozenset) and isinstance(now, frozenset):
            old = old or frozenset()
            values[field] = (now - (old - new)) | (new - old)
        else:
            clashes.append(Clash(field, old, now, new))
    return values, clashes
