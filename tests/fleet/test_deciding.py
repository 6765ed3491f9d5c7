"""The rules for manifests, keys and rollouts, with no broker."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.fleet import manifests
from edge.fleet.manifests import CHUNK_BYTES, Manifest
from edge.fleet.office.rollout import Release, Stage, advanced
from edge.fleet.reports import Report, State
from edge.fleet.signing import Envelope, Purpose, SigningKey, public_half
from edge.fleet.trust import Rotation, Trust

OLD, NEW, OTHER = (SigningKey.from_private_bytes(bytes([n]) * 32) for n in range(3))
TRUST = Trust(frozenset([public_half(OLD)]))
MANIFEST = Manifest.of(bytes(2 * CHUNK_BYTES + 1), 2, 7)
NOTICE = msgspec.json.encode(Envelope.seal(MANIFEST, Purpose.RELEASE, OLD))
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def handover(old, new, purpose=Purpose.ROTATION):
    return Envelope.seal(Rotation(public_half(new), (public_half(old),), 0), purpose, old)


@given(st.integers(0, len(NOTICE) - 1), st.integers(0, 3), st.binary(max_size=3))
def test_no_edit_of_a_manifest_passes_for_another(start, length, put):
    found = manifests.judge(NOTICE[:start] + put + NOTICE[start + length :], TRUST, "a")
    assert found == MANIFEST or found.state is State.REFUSED


def test_no_chunk_is_larger_than_a_hosted_broker_takes():
    assert list(map(len, manifests.chunks_of(bytes(256_001)))) == [128_000, 128_000, 1]


def test_a_number_that_is_used_again_for_another_model_is_a_replay():
    trust = Trust(TRUST.keys, floor=7)
    assert manifests.choose([NOTICE], trust, "a", MANIFEST.model) == (None, ())
    newest, (report,) = manifests.choose([NOTICE], trust, "a", "another")
    assert (newest, report.state) == (None, State.IGNORED)


def test_a_rotation_needs_a_trusted_key_and_its_own_kind_of_signature():
    forged = msgspec.structs.replace(handover(OTHER, NEW), key=public_half(OLD))
    chain = [handover(OTHER, NEW), forged, handover(OLD, NEW, Purpose.RELEASE), handover(OLD, OLD)]
    assert TRUST.following(chain) == TRUST


def test_a_retired_key_never_comes_back_and_a_replay_lowers_no_floor():
    rotated = TRUST.following([handover(OLD, NEW)])
    later = Trust(rotated.keys, rotated.retired, floor=9)
    assert later.following([handover(OLD, NEW), handover(OLD, OTHER), handover(NEW, OLD)]) == later
    assert later.keys == {public_half(NEW)}


def reports(**counts):
    states = [State(state) for state, count in counts.items() for _ in range(count)]
    return {str(number): Report(1, state, "why") for number, state in enumerate(states)}


def test_a_soak_starts_again_when_too_few_serve():
    staged = Release(1, "0" * 64, 1, NOON, first=frozenset("01234"), soak_s=600, stage=Stage.FIRST)
    steps = [
        (0, 4, "staged"),
        (9, 3, "staged"),
        (10, 4, "staged"),
        (19, 5, "staged"),
        (20, 4, "open"),
    ]
    for minute, serving, stage in steps:
        staged = advanced(staged, reports(serving=serving), NOON + timedelta(minutes=minute))
        assert staged.stage == stage


@pytest.mark.parametrize(
    ("stage", "counts", "halts"),
    [
        (Stage.FIRST, {"serving": 19, "failed": 1}, True),
        (Stage.FIRST, {"stalled": 9, "ignored": 9}, False),
        (Stage.OPEN, {"refused": 2}, False),
        (Stage.OPEN, {"refused": 3, "fetching": 12}, True),
        (Stage.OPEN, {"refused": 3, "fetching": 13}, False),
    ],
)
def test_what_halts_a_release(stage, counts, halts):
    release = Release(1, "0" * 64, 1, NOON, first=frozenset("0"), stage=stage)
    assert (advanced(release, reports(**counts), NOON).stage is Stage.HALTED) == halts
