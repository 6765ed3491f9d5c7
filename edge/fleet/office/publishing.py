"""Signing releases, going back to an earlier one, and handing over to a new key."""

import math
import random
import re
from typing import NamedTuple

from msgspec.structs import replace
from sqlite_utils import Database

from edge.errors import BadInput, NotFound
from edge.fleet import manifests, topics
from edge.fleet.manifests import Manifest
from edge.fleet.office import releases, roster
from edge.fleet.office.desk import Desk
from edge.fleet.office.rollout import Release, Stage, covers
from edge.fleet.signing import Envelope, Purpose, SigningKey, public_half
from edge.fleet.trust import Rotation, chain_in, rotation_in
from edge.restaurant.settings import now
from edge.store import files
from edge.suggesting.bundle import Bundle

_LONGEST_LEAP = 1_000_000  # a number that is further ahead than this is taken to be false


class Plan(NamedTuple):
    """`first` is a list of stores or a percentage, as typed."""

    stores: frozenset[str] = frozenset()
    first: str = ""
    soak_s: float = 0


def store_list(typed: str, field: str) -> frozenset[str]:
    if not (names := typed.replace(",", " ").split()):
        raise BadInput("name at least one store", field)
    return frozenset(topics.store_id(name, field) for name in names)


def publish(desk: Desk, bundle: Bundle, key: SigningKey, plan: Plan) -> Release:
    with desk.office.write() as db:
        release = _record(desk, db, bundle, key, plan)
    desk.send(overriding=release.number)
    return release


def roll_back(desk: Desk, key: SigningKey, to: int | None, stores: frozenset[str]) -> Release:
    """By default, for the latest release's stores, and to the model that they had before it."""
    with desk.office.write() as db:
        if not (every := releases.every(db)):
            raise NotFound(f"no release has been published from {desk.office.folder}")
        stores = stores or every[-1].stores
        target = _numbered(every, to) if to else _last_good(every, stores)
        for one in every:
            is_undone = one.number > target.number and one.sha256 != target.sha256
            if is_undone and one.stage is not Stage.HALTED and covers(stores, one.stores):
                releases.put(db, one.halted("it was rolled back"))
        bundle = Bundle.read(desk.office.bundle_path(target.sha256))
        if manifests.digest(bundle.data) != target.sha256:
            raise BadInput(f"the bundle of release {target.number} is damaged; publish it anew")
        release = _record(desk, db, bundle, key, Plan(stores))
    desk.send(overriding=release.number)
    return release


def rotate(desk: Desk, key: SigningKey, successor: SigningKey, retire: frozenset[str]) -> None:
    """Manifests are signed anew, for the stores that have yet to fetch them."""
    with desk.office.write() as db:
        _require_not_retired(desk, db, key)
        _require_not_retired(desk, db, successor)
        if public_half(successor) in retire:
            raise BadInput(
                "the new key would be retired at once; run `maitre fleet keygen`", "--to"
            )
        if not releases.rotations(db):
            for envelope in filter(rotation_in, chain_in(desk.keeper.chain)):
                releases.add_rotation(db, envelope)
        rotation = Rotation(public_half(successor), tuple(sorted(retire)), _last_number(desk, db))
        releases.add_rotation(db, Envelope.seal(rotation, Purpose.ROTATION, key))
        for number, audience, envelope in releases.notices(db):
            if envelope.key in retire:
                resigned = Envelope.seal(envelope.signed, Purpose.RELEASE, successor)
                releases.put_notice(db, number, audience, resigned)
    desk.send()


def _record(desk: Desk, db: Database, bundle: Bundle, key: SigningKey, plan: Plan) -> Release:
    _require_not_retired(desk, db, key)
    manifest = Manifest.of(bundle.data, bundle.manifest.format, _last_number(desk, db) + 1)
    first = _first_stores(db, plan)
    release = Release(
        *(manifest.release, manifest.sha256, manifest.size, now()),
        *(plan.stores, first, plan.soak_s, Stage.FIRST if first else Stage.OPEN),
    )
    path = desk.office.bundle_path(release.sha256)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    files.sync_folder(desk.office.folder)
    files.write_durably(path, bundle.data)
    for earlier in releases.every(db):
        if earlier.stage is Stage.FIRST and covers(release.stores, earlier.stores):
            releases.put(db, earlier.halted(f"release {release.number} took its place"))
    releases.put(db, release)
    for audience in first | release.homes:
        addressed = replace(manifest, audience=audience, is_shared=not release.stores)
        envelope = Envelope.seal(addressed, Purpose.RELEASE, key)
        releases.put_notice(db, release.number, audience, envelope)
    return release


def _last_number(desk: Desk, db: Database) -> int:
    """The broker and the stores know it too, should this folder be new or restored."""
    own = max((release.number for release in releases.every(db)), default=0)
    claims = filter(None, map(manifests.claim_in, desk.keeper.notices.values()))
    heard = [
        *(one.release for one in claims),
        *(m.health.floor for m in roster.members(db).values()),
    ]
    return max([own, *(number for number in heard if number <= own + _LONGEST_LEAP)])


def _first_stores(db: Database, plan: Plan) -> frozenset[str]:
    if not plan.first:
        return frozenset()
    members = roster.members(db)
    if not (share := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*", plan.first)):
        named = store_list(plan.first, "--first")
        if strangers := named - (plan.stores or members.keys()):
            known = "among --stores" if plan.stores else "a store that head office has heard from"
            raise BadInput(f"{min(strangers)} is not {known}", "--first")
        return named
    if not 0 < float(share[1]) <= 100:
        raise BadInput("a percentage must be above 0 and at most 100", "--first")
    audience = plan.stores or members.keys()
    if not (online := [id for id, one in members.items() if one.is_online and id in audience]):
        raise BadInput("no store is online to try it first", "--first")
    count = min(math.ceil(float(share[1]) * len(audience) / 100), len(online))
    return frozenset(random.sample(online, count))


def _numbered(every: list[Release], number: int) -> Release:
    for release in every:
        if release.number == number:
            return release
    raise NotFound(f"there is no release {number} in this folder", "--to")


def _last_good(every: list[Release], stores: frozenset[str]) -> Release:
    theirs = [one for one in every if covers(one.stores, stores)]
    bad = {one.sha256 for one in theirs[-1:]}
    for release in reversed(theirs):
        if release.stage is not Stage.OPEN:
            bad.add(release.sha256)
        elif release.sha256 not in bad:
            return release
    raise NotFound("these stores have no earlier good release in common; choose one with --to")


def _require_not_retired(desk: Desk, db: Database, key: SigningKey) -> None:
    chain = releases.rotations(db) or chain_in(desk.keeper.chain)
    if any(public_half(key) in one.retire for one in filter(None, map(rotation_in, chain))):
        raise BadInput(f"key {public_half(key)[:8]} has been retired; use its successor")
