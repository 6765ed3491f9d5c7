"""Which releases head office keeps: the latest for all stores, and for each store by name."""

from collections import Counter

from edge.fleet.office import releases, rollout
from edge.fleet.office.database import Office
from edge.fleet.office.rollout import Release

KEPT = 100


def prune(office: Office) -> None:
    with office.write() as tx:
        for release in _outdated(releases.all_releases(tx)):
            releases.remove(tx, release.number)
    # Apart, so that no release on record lacks its file. The lock keeps out a `publish`.
    with office.write() as tx:
        office.keep_only({release.sha256 for release in releases.all_releases(tx)})


def _outdated(every: list[Release]) -> list[Release]:
    """Never one that a store is to run, or whose chunks the broker still holds."""
    standing, seen, found = rollout.standing(every).values(), Counter[str](), []
    for release in reversed(every):
        seen.update(release.homes)
        is_old = all(seen[home] > KEPT for home in release.homes)
        if is_old and release.is_cleared and release not in standing:
            found.append(release)
    return found
