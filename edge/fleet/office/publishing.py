"""What head office signs and puts on record: releases, rollbacks and key rotations."""

import math
import random
from typing import NamedTuple

from msgspec.structs import replace

from edge.core.errors import BadInput, NotFound
from edge.core.settings import now
from edge.db import Tx
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.office import collected, releases, rollout
from edge.fleet.office.controller import FleetController
from edge.fleet.office.rollout import Release, Stage
from edge.fleet.signing import Envelope, Purpose, SigningKey, public_half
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
        release = _record(controller, tx, bundle, key, plan)
    controller.send(overriding=release.number)
    releases.prune(controller.office)
    return release


def roll_back(
    controller: FleetController, key: SigningKey, to: int | None, stores: frozenset[str]
) -> list[Release]:
    """More than one, where stores go back to different models."""
    controller.move_rollouts_on()
    with controller.office.write() as tx:
        if not (recorded := releases.all_releases(tx)):
            raise NotFound("no_release", "{path} holds no release", path=controller.office.folder)
        made: list[Release] = []
        for step in rollout.going_back(recorded, stores, to):
            for earlier in recorded:
                is_undone = earlier.sha256 in step.undoes and earlier.stage is not Stage.HALTED
                if is_undone and (not step.stores or earlier.reached <= step.stores):
                    releases.put(tx, earlier.halted("it was rolled back"))
            plan = RolloutPlan(step.stores, even_if_worse=True)
            release = _record(controller, tx, controller.office.bundle(step.sha256), key, plan)
            series = (made or [release])[0].number
            made.append(replace(release, undoes=step.undoes, series=series))
            releases.put(tx, made[-1])
    controller.send(overriding=made[0].number)
    return made


def _record(
    controller: FleetController, tx: Tx, bundle: Bundle, key: SigningKey, plan: RolloutPlan
) -> Release:
    _require_not_retired(controller, tx, key)
    number, first = controller.last_number(tx) + 1, _first_stores(tx, plan)
    manifest = ReleaseManifest.of(bundle.data, bundle.manifest.format, number)
    manifest = replace(manifest, even_if_worse=plan.even_if_worse)
    release = Release(number, number, manifest.sha256, manifest.size, now(), plan.stores)
    if first:
        release = replace(
            release, first=first, soak_s=plan.soak_s, stage=Stage.FIRST, has_opened=False
        )
    controller.office.keep(bundle)
    for earlier in releases.all_releases(tx):
        if earlier.stage is Stage.FIRST and (not plan.stores or plan.stores & earlier.first):
            releases.put(tx, earlier.halted(f"release {number} took its place"))
    releases.put(tx, release)
    for audience in first | release.homes:
        addressed = replace(manifest, audience=audience, is_shared=not release.stores)
        releases.put_manifest(tx, number, audience, Envelope.seal(addressed, Purpose.RELEASE, key))
    return release


def _first_stores(tx: Tx, plan: RolloutPlan) -> frozenset[str]:
    members = collected.members(tx)
    audience = plan.stores or frozenset(members)
    if isinstance(plan.first, frozenset):
        if not (strangers := plan.first - audience):
            return plan.first
        if plan.stores:
            raise BadInput("first_left_out", "{id} is not among its stores", id=min(strangers))
        raise BadInput("first_unknown", "head office has not heard from {id}", id=min(strangers))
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
        for number, audience, envelope in releases.manifests(tx):
            if envelope.key in retired:
                resigned = Envelope.seal(envelope.signed, Purpose.RELEASE, successor)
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
    ours, theirs = releases.rotations(tx), chain_in(controller.reconciler.chain)
    if theirs[: len(ours)] == ours:
        for envelope in filter(rotation_in, theirs[len(ours) :]):
            releases.add_rotation(tx, envelope)
    if (public := public_half(key)) in _retired(tx):
        raise BadInput("key_retired", "key {key:.8} has been retired; use the new one", key=public)


def _retired(tx: Tx) -> set[str]:
    rotations = filter(None, map(rotation_in, releases.rotations(tx)))
    return {key for rotation in rotations for key in rotation.retire}
