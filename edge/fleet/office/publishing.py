"""What head office signs and puts on record: releases, rollbacks and key rotations."""

import math
import random
from typing import NamedTuple

from msgspec.structs import replace

from edge.core.errors import BadInput, NotFound
from edge.core.settings import now
from edge.db import Tx
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.menu_parts import Schedule, unpack
from edge.fleet.office import collected, menu_store, preparing, releases, rollout
from edge.fleet.office.controller import FleetController
from edge.fleet.office.rollout import Release, Stage
from edge.fleet.signing import SigningKey, public_half
from edge.fleet.tracks import MENU_FORMAT, Track
from edge.fleet.trust import KeyRotation, Trust, chain_in, rotation_in
from edge.suggesting.model.bundle import Bundle


class RolloutPlan(NamedTuple):
    """`first` is the stores that try it first, or a percentage of them."""

    stores: frozenset[str] = frozenset()
    first: frozenset[str] | float = frozenset()
    soak_s: float = 0
    even_if_worse: bool = False


def publish(
    controller: FleetController, bundle: Bundle, key: SigningKey, plan: RolloutPlan
) -> Release:
    controller.move_rollouts_on()
    with controller.office.write() as tx:
        release = _record_model(controller, tx, bundle, key, plan)
    return _send(controller, release)


def sign_menu(controller: FleetController, code: str, key: SigningKey) -> Release:
    """The change that was prepared under this code."""
    controller.move_rollouts_on()
    with controller.office.write() as tx:
        prepared = preparing.with_code(tx, code)
        plan = RolloutPlan(prepared.plan.stores, prepared.plan.first, prepared.plan.soak_s)
        release = _record_menu(controller, tx, prepared.schedule, key, plan)
        preparing.PREPARED.forget(tx)
    return _send(controller, release)


def roll_back(
    controller: FleetController,
    key: SigningKey,
    to: int | None,
    stores: frozenset[str],
    track: Track = Track.MODEL,
) -> list[Release]:
    """More than one, where stores go back to different ones."""
    office = controller.office
    controller.move_rollouts_on()
    with office.write() as tx:
        if not (recorded := releases.of(tx, track)):
            raise NotFound(
                "no_release",
                "{path} holds no release of a {track}",
                path=office.folder,
                track=track,
            )
        made: list[Release] = []
        for step in rollout.going_back(recorded, stores, to):
            for earlier in recorded:
                is_undone = earlier.sha256 in step.undoes and earlier.stage is not Stage.HALTED
                if is_undone and (not step.stores or earlier.reached <= step.stores):
                    releases.put(tx, earlier.halted("it was rolled back"))
            plan = RolloutPlan(step.stores, even_if_worse=True)
            if track is Track.MODEL:
                release = _record_model(controller, tx, office.bundle(step.sha256), key, plan)
            else:
                release = _record_menu(controller, tx, step.sha256, key, plan)
            series = (made or [release])[0].number
            made.append(replace(release, undoes=step.undoes, series=series))
            releases.put(tx, made[-1])
    controller.send(overriding=made[0].number)
    return made


def _send(controller: FleetController, release: Release) -> Release:
    controller.send(overriding=release.number)
    releases.prune(controller.office, release.track)
    with controller.office.write() as tx:
        preparing.prune(tx)
    return release


def _record_model(
    controller: FleetController, tx: Tx, bundle: Bundle, key: SigningKey, plan: RolloutPlan
) -> Release:
    manifest = ReleaseManifest.of(
        bundle.data, bundle.manifest.format, controller.last_number(tx) + 1
    )
    manifest = replace(manifest, even_if_worse=plan.even_if_worse)
    release = _record(controller, tx, Track.MODEL, manifest, key, plan)
    controller.office.keep(bundle)
    return release


def _record_menu(
    controller: FleetController, tx: Tx, schedule: str, key: SigningKey, plan: RolloutPlan
) -> Release:
    data = menu_store.part(tx, schedule)
    manifest = ReleaseManifest.of(data, MENU_FORMAT, controller.last_number(tx) + 1)
    release = _record(controller, tx, Track.MENU, manifest, key, plan)
    releases.put(
        tx, dated := replace(release, from_day=unpack(data, Schedule).entries[-1].from_day)
    )
    return dated


def _record(
    controller: FleetController,
    tx: Tx,
    track: Track,
    manifest: ReleaseManifest,
    key: SigningKey,
    plan: RolloutPlan,
) -> Release:
    _require_not_retired(controller, tx, key)
    number, first = manifest.release, _first_stores(tx, track, plan)
    release = Release(
        number, number, manifest.sha256, manifest.size, now(), plan.stores, track=track
    )
    if first:
        release = replace(
            release, first=first, soak_s=plan.soak_s, stage=Stage.FIRST, has_opened=False
        )
    for earlier in releases.of(tx, track):
        if earlier.stage is Stage.FIRST and (not plan.stores or plan.stores & earlier.first):
            releases.put(tx, earlier.halted(f"release {number} took its place"))
    releases.put(tx, release)
    for audience in first | release.homes:
        addressed = replace(
            manifest, audience=audience, is_shared=not release.chunks_home(audience)
        )
        releases.put_manifest(tx, number, audience, Envelope.seal(addressed, track.purpose, key))
    return release


def _first_stores(tx: Tx, track: Track, plan: RolloutPlan) -> frozenset[str]:
    members = {id: member for id, member in collected.members(tx).items() if member.takes(track)}
    rollout.require_first_among(plan.first, plan.stores, members)
    if isinstance(plan.first, frozenset):
        return plan.first
    audience = plan.stores or frozenset(members)
    if not (online := [id for id in audience & members.keys() if members[id].is_online]):
        raise BadInput("first_offline", "no store is online to try it first")
    count = min(math.ceil(plan.first * len(audience) / 100), len(online))
    return frozenset(random.sample(online, count))


def rotate(
    controller: FleetController, key: SigningKey, successor: SigningKey, retire: str, force: bool
) -> None:
    """Manifests are signed anew, for the stores that have yet to fetch them."""
    with controller.office.write() as tx:
        _require_not_retired(controller, tx, key)
        _require_not_retired(controller, tx, successor)
        if public_half(successor) == retire:
            raise BadInput("new_key_retired", "the new key would be retired at once")
        if (stranded := distrusting(tx, key)) and not force:
            raise BadInput(
                "rotation_strands",
                "nothing was changed, because key {key:.8} is not trusted at {stores}",
                key=public_half(key),
                stores=", ".join(stranded),
            )
        rotation = KeyRotation(public_half(successor), (retire,), controller.last_number(tx))
        releases.add_rotation(tx, Envelope.seal(rotation, Purpose.ROTATION, key))
        retired = _retired(tx)
        tracks = {release.number: release.track for release in releases.all_releases(tx)}
        for number, audience, envelope in releases.manifests(tx):
            if envelope.key in retired:
                resigned = Envelope.seal(envelope.signed, tracks[number].purpose, successor)
                releases.put_manifest(tx, number, audience, resigned)
    controller.send()


def distrusting(tx: Tx, key: SigningKey) -> list[str]:
    """The stores that will not trust it, even once they have followed every rotation."""
    chain, members = releases.rotations(tx), collected.members(tx)
    sets = {member.health.keys for member in members.values()}
    trusting = {keys for keys in sets if public_half(key) in Trust(keys).following(chain).keys}
    return [store for store, member in members.items() if member.health.keys not in trusting]


def _require_not_retired(controller: FleetController, tx: Tx, key: SigningKey) -> None:
    """It first takes over any rotations that only the broker knows, as after a restore."""
    ours, theirs = releases.rotations(tx), chain_in(controller.key_chain)
    if theirs[: len(ours)] == ours:
        for envelope in filter(rotation_in, theirs[len(ours) :]):
            releases.add_rotation(tx, envelope)
    if (public := public_half(key)) in _retired(tx):
        raise BadInput("key_retired", "key {key:.8} has been retired; use the new one", key=public)


def _retired(tx: Tx) -> set[str]:
    rotations = filter(None, map(rotation_in, releases.rotations(tx)))
    return {key for rotation in rotations for key in rotation.retire}
