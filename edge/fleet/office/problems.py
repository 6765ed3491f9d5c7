"""The problems of a fleet, as head office sees them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median_low
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from edge.alerts import storing
from edge.alerts.model import problems
from edge.alerts.model.messages import Sender
from edge.alerts.model.problems import Code, Problem
from edge.alerts.model.setup import Setup
from edge.alerts.storing import Whose
from edge.alerts.watch import Watched, disk_problems
from edge.core.errors import BadInput, TryAgain
from edge.core.settings import now
from edge.core.wording import counted, printable, short_list
from edge.db import Tx, files
from edge.fleet.office import collected, releases
from edge.fleet.office.collected import Member
from edge.fleet.office.database import BACKED_UP, COLLECT_LOCK, Office, is_only_office
from edge.fleet.office.rollout import Stage
from edge.fleet.reports import FAILURES, OpeningHours
from edge.fleet.tracks import Track
from edge.menu.model import hours

SENDER = Sender("Head office")
_HEARING_LOCK = "hearing.lock"
_FEWEST_IN_AN_OUTAGE = 3
_TOGETHER = timedelta(minutes=3)  # stores report once a minute


def watched(office: Office) -> Watched:
    return Watched(office.folder, Whose.OFFICE, partial(found, office), lambda: SENDER, now)


def hearing(office: Office) -> AbstractContextManager[None]:
    """The collector holds it while it is on the broker. A lock needs no write, and no goodbye."""
    in_use = TryAgain("hearing_in_use", "another process holds {file}", file=_HEARING_LOCK)
    return files.holding(office.folder / _HEARING_LOCK, 1, in_use)


def found(office: Office, has_just_heard: bool = False) -> Iterator[Problem]:
    """`has_just_heard` is for a caller that has read the broker itself."""
    if is_only_office(office.folder):  # else its restaurant tells of them
        yield from disk_problems(office.folder)
        yield from _of_backups(office.folder)
    with office.read() as tx:
        members = expected(tx)
        all_hours = opening_hours(tx, members, storing.setup(office.folder))
        open_now = {id for id, own in all_hours.items() if _is_open(own)}
        of_fleet = [*_of_silence(members, open_now), *_of_releases(tx, members)]
    of_fleet += [problem for id in members for problem in _reported(id, members[id])]
    if has_just_heard or not members or _is_held(office.folder / _HEARING_LOCK):
        yield from of_fleet
        return
    is_running = _is_held(office.folder / COLLECT_LOCK)
    why = "cannot use the broker, or cannot store what it hears" if is_running else "is not running"
    yield Problem.of(Code.NOT_COLLECTING, f"The collector {why}. The stores go on as usual.")
    yield from (replace(problem, is_sure=False) for problem in of_fleet)


def expected(tx: Tx) -> dict[str, Member]:
    """The stores that have neither left nor been forgotten."""
    left = collected.have_left(tx)
    return {id: member for id, member in collected.members(tx).items() if id not in left}


def opening_hours(tx: Tx, members: Mapping[str, Member], setup: Setup) -> dict[str, OpeningHours]:
    """As head office has set them, or else as each store says. An unknown zone is empty."""
    zones = {id: profile.timezone for id, profile in collected.profiles(tx).items()}
    said = {
        id: member.health.vitals.hours or OpeningHours(zones.get(id, ""), ())
        for id, member in members.items()
    }
    return {id: replace(own, ranges=setup.hours_of(id) or own.ranges) for id, own in said.items()}


def _is_open(own: OpeningHours) -> bool:
    """In head office's own zone, if the store's is not known. Hours that cannot be read are all."""
    local = now().astimezone()
    with suppress(KeyError, ValueError, OSError):
        local = local.astimezone(ZoneInfo(own.timezone))
    try:
        return hours.is_open(own.ranges, local)
    except BadInput:
        return True


def _of_silence(members: Mapping[str, Member], open_now: set[str]) -> Iterator[Problem]:
    """If most stores fell silent together, the cause is likely one, and at head office's end."""
    silent = {id: member.heard_at for id, member in members.items() if not member.is_online}
    middle = median_low(silent.values()) if silent else now()
    together = {id for id, at in silent.items() if abs(at - middle) <= _TOGETHER}
    if len(together) >= _FEWEST_IN_AN_OUTAGE and 2 * len(together) > len(members):
        text = (
            f"{len(together):,} of {len(members):,} stores were last heard on "
            f"{SENDER.time(middle)}: {short_list(sorted(together))}. "
            "Check the broker, its certificate and its internet connection."
        )
        yield Problem.of(Code.STORES_SILENT, text, is_sure=bool(together & open_now))
    else:
        together = set()
    for id, at in silent.items():
        text = f"It was last heard on {SENDER.time(at)}. Check its power and its internet."
        is_sure = id in open_now and id not in together
        yield replace(Problem.of(Code.STORE_SILENT, text, is_sure=is_sure), store=id)


def _of_releases(tx: Tx, members: Mapping[str, Member]) -> Iterator[Problem]:
    """One for each release, however many stores refuse it."""
    refusals: dict[int | None, dict[str, str]] = {}
    for id, member in members.items():
        for report in member.health.reports:
            if report.state in FAILURES:
                refusals.setdefault(report.release, {})[id] = str(report)
    # A halt takes the release off the broker, and the stores' reports on it go too.
    for release in (found for track in Track for found in releases.of(tx, track)[-1:]):
        if release.stage is Stage.HALTED and release.number not in refusals:
            text = f"Release {release.number} halted, because {release.reason}."
            yield Problem.of(Code.RELEASE_REFUSED, text, release.number)
    for number, reports in refusals.items():
        where = f"{counted(len(reports), 'store')} ({short_list(list(reports))})"
        text = f"At {where}: {next(iter(reports.values()))}."
        yield Problem.of(Code.RELEASE_REFUSED, text, number)


def _reported(store: str, member: Member) -> Iterator[Problem]:
    """What a silent store last said may be over, or not. Version 0.1.0 gives only its free disk."""
    vitals = member.health.vitals
    for problem in problems.of_disk(vitals.disk_free) if vitals.coded is None else vitals.coded:
        if problem.code != Code.RELEASE_REFUSED:
            is_sure = problem.is_sure and member.is_online
            yield replace(problem, store=store, text=printable(problem.text), is_sure=is_sure)


def _of_backups(folder: Path) -> Iterator[Problem]:
    first_collected = _touched_at(folder / COLLECT_LOCK) or now()
    return problems.of_backups(_touched_at(folder / BACKED_UP), first_collected, now())


def _touched_at(path: Path) -> datetime | None:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.exists() else None


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    if (free := files.lock(lock, wait_s=0)) is not None:
        os.close(free)
    return free is None
