"""Signing releases, and putting them on record."""

import math
import random
import re
from typing import NamedTuple

from msgspec.structs import replace

from edge.core.errors import BadInput, NotFound
from edge.core.settings import now
from edge.db import Tx
from edge.fleet import topics
from edge.fleet.manifests import Manifest
from edge.fleet.office import going_back, releases, retention, roster, rotation
from edge.fleet.office.controller import FleetController
from edge.fleet.office.rollout import Release, Stage
from edge.fleet.signing import Envelope, Purpose, SigningKey
from edge.suggesting.model.bundle import Bundle


class Plan(NamedTuple):
    """`first` is a list of stores or a percentage, as typed."""

    stores: frozenset[str] = frozenset()
    first: str = ""
    soak_s: float = 0
    even_if_worse: bool = False


def store_list(typed: str, field: str) -> frozenset[str]:
    if not (names := typed.replace(",", " ").split()):
        raise BadInput("name at least one store", field)
    return frozenset(topics.store_id(name, field) for name in names)


def publish(desk: FleetController, bundle: Bundle, key: SigningKey, plan: Plan) -> Release:
    desk.move_rollouts_on()
    with desk.office.write() as tx:
        release = _record(desk, tx, bundle, key, plan)
    desk.send(overriding=release.number)
    retention.prune(desk.office)
    return release


def roll_back(
    desk: FleetController, key: SigningKey, to: int | None, stores: frozenset[str]
) -> list[Release]:
    """More than one, where stores go back to different models."""
    desk.move_rollouts_on()
    with desk.office.write() as tx:
        if not (every := releases.all_releases(tx)):
            raise NotFound(f"no release has been published from {desk.office.folder}")
        made: list[Release] = []
        for step in going_back.steps(every, stores, to):
            for one in every:
                is_undone = one.sha256 in step.undoes and one.stage is not Stage.HALTED
                if is_undone and (not step.stores or one.reached <= step.stores):
                    releases.put(tx, one.halted("it was rolled back"))
            plan = Plan(step.stores, even_if_worse=True)
            release = _record(desk, tx, desk.office.bundle(step.sha256), key, plan)
            series = (made or [release])[0].number
            made.append(replace(release, undoes=step.undoes, series=series))
            releases.put(tx, made[-1])
    desk.send(overriding=made[0].number)
    return made


def _record(desk: FleetController, tx: Tx, bundle: Bundle, key: SigningKey, plan: Plan) -> Release:
    rotation.require_not_retired(desk, tx, key)
    number, first = desk.last_number(tx) + 1, _first_stores(tx, plan)
    manifest = Manifest.of(bundle.data, bundle.manifest.format, number)
    manifest = replace(manifest, even_if_worse=plan.even_if_worse)
    release = Release(number, number, manifest.sha256, manifest.size, now(), plan.stores)
    if first:
        release = replace(
            release, first=first, soak_s=plan.soak_s, stage=Stage.FIRST, has_opened=False
        )
    desk.office.keep(bundle)
    for earlier in releases.all_releases(tx):
        if earlier.stage is Stage.FIRST and (not plan.stores or plan.stores & earlier.first):
            releases.put(tx, earlier.halted(f"release {number} took its place"))
    releases.put(tx, release)
    for audience in first | release.homes:
        addressed = replace(manifest, audience=audience, is_shared=not release.stores)
        releases.put_notice(tx, number, audience, Envelope.seal(addressed, Purpose.RELEASE, key))
    return release


def _first_stores(tx: Tx, plan: Plan) -> frozenset[str]:
    if not plan.first:
        return frozenset()
    members = roster.members(tx)
    if not (share := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*", plan.first)):
        named = store_list(plan.first, "--first")
        if strangers := named - (plan.stores or members.keys()):
            known = "among --stores" if plan.stores else "a store that head office has heard from"
            raise BadInput(f"{min(strangers)} is not {known}, nor a share such as 10%", "--first")
        return named
    if not 0 < float(share[1]) <= 100:
        raise BadInput("a percentage must be above 0 and at most 100", "--first")
    audience = plan.stores or members.keys()
    if not (online := [id for id, one in members.items() if one.is_online and id in audience]):
        raise BadInput("no store is online to try it first", "--first")
    count = min(math.ceil(float(share[1]) * len(audience) / 100), len(online))
    return frozenset(random.sample(online, count))
