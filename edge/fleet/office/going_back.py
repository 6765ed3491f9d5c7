"""Which earlier model each store goes back to. Nothing here reads or writes.

It is the latest that reached that store and is not known to be bad. Bad are the present one, any
that halted or that most stores failed on, and any that a rollback has undone there since.
"""

from typing import NamedTuple

from edge.core.errors import NotFound
from edge.fleet.office.rollout import Release, Stage
from edge.fleet.topics import EVERY_STORE


class Step(NamedTuple):
    """No `stores` means all. `undoes` holds bundles' hashes."""

    stores: frozenset[str]
    sha256: str
    undoes: frozenset[str]


def steps(every: list[Release], stores: frozenset[str], to: int | None) -> list[Step]:
    """By default, for the stores that the last command reached. One for all comes first."""
    last = (one for one in every if one.series == every[-1].series)
    audiences = stores or frozenset().union(*(one.reached for one in last))
    if EVERY_STORE in audiences and to is None:  # some may have had a model of their own
        audiences = audiences.union(*(one.stores for one in every))
    target, groups = _numbered(every, to) if to else None, dict[str, Step]()
    for audience in sorted(audiences):
        history = [one for one in every if not one.reached.isdisjoint({audience, EVERY_STORE})]
        good = target or _last_good(history, audience)
        undone = {one.sha256 for one in history if one.number > good.number} - {good.sha256}
        group = groups.get(good.sha256, Step(frozenset(), good.sha256, frozenset()))
        groups[good.sha256] = Step(group.stores | {audience}, good.sha256, group.undoes | undone)
    return [
        step._replace(stores=frozenset()) if EVERY_STORE in step.stores else step
        for step in groups.values()
    ]


def _numbered(every: list[Release], number: int) -> Release:
    for release in every:
        if release.number == number:
            return release
    raise NotFound(f"there is no release {number} in this folder", "--to")


def _last_good(history: list[Release], audience: str) -> Release:
    bad = {one.sha256 for one in history[-1:]}
    for release in reversed(history):
        if release.stage is not Stage.OPEN or release.is_failing:
            bad.add(release.sha256)
        if release.sha256 not in bad:
            return release
        bad |= release.undoes
    whose = audience or "all stores"
    raise NotFound(f"there is no earlier good release for {whose}; choose one with --to")
