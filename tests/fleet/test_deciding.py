"""The rules for manifests, keys and rollouts, with no broker."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.fleet import manifests
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.manifests import CHUNK_BYTES, ReleaseManifest
from edge.fleet.office.rollout import Release, Stage, StoreReport, advanced, going_back
from edge.fleet.reports import ReleaseState, Report
from edge.fleet.signing import SigningKey, public_half
from edge.fleet.trust import KeyRotation, Trust

OLD, NEW, OTHER = (SigningKey.from_private_bytes(bytes([n]) * 32) for n in range(3))
TRUST = Trust(frozenset([public_half(OLD)]))
MANIFEST = ReleaseManifest.of(bytes(2 * CHUNK_BYTES + 1), 2, 7)
SIGNED = msgspec.json.encode(Envelope.seal(MANIFEST, Purpose.RELEASE, OLD))
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def handover(old, new, purpose=Purpose.ROTATION):
    return Envelope.seal(KeyRotation(public_half(new), (public_half(old),), 0), purpose, old)


@given(st.integers(0, len(SIGNED) - 1), st.integers(0, 3), st.binary(max_size=3))
def test_no_edit_of_a_manifest_passes_for_another(start, length, put):
    found = manifests.judge(SIGNED[:start] + put + SIGNED[start + length :], TRUST, "a")
    assert found == MANIFEST or found.state is ReleaseState.REFUSED


def test_no_chunk_is_larger_than_a_hosted_broker_takes():
    assert list(map(len, manifests.chunks_of(bytes(256_001)))) == [128_000, 128_000, 1]


def test_a_number_that_is_used_again_for_another_model_is_a_replay():
    trust = Trust(TRUST.keys, floor=7)
    assert manifests.choose([SIGNED], trust, "a", MANIFEST.model) == (None, ())
    newest, (report,) = manifests.choose([SIGNED], trust, "a", "another")
    assert (newest, report.state) == (None, ReleaseState.IGNORED)


def test_a_rotation_needs_a_trusted_key_and_its_own_kind_of_signature():
    forged = msgspec.structs.replace(handover(OTHER, NEW), key=public_half(OLD))
    chain = [handover(OTHER, NEW), forged, handover(OLD, NEW, Purpose.RELEASE), handover(OLD, OLD)]
    assert TRUST.following(chain) == TRUST


def test_a_retired_key_never_comes_back_and_a_replay_lowers_no_floor():
    rotated = TRUST.following([handover(OLD, NEW)])
    later = Trust(rotated.keys, rotated.retired, floor=9)
    assert later.following([handover(OLD, NEW), handover(OLD, OTHER), handover(NEW, OLD)]) == later
    assert later.keys == {public_half(NEW)}


def reports(online_at=NOON, **counts):
    states = [ReleaseState(state) for state, count in counts.items() for _ in range(count)]
    return {
        str(n): StoreReport(Report(1, state, "why"), online_at) for n, state in enumerate(states)
    }


def release(number=1, model="A", stores="", first="", **more):
    return Release(number, number, model, 1, NOON, frozenset(stores), frozenset(first), **more)


def test_a_soak_needs_enough_stores_online_throughout_and_heard_from_after_it():
    staged = release(first="01234", soak_s=600, stage=Stage.FIRST)
    # The minute, the one in which they last spoke, and how many serve.
    steps = [
        (0, 0, 4),
        (9, 9, 3),
        (10, 10, 4),
        (19, None, 5),
        (20, 20, 4),
        (31, 29, 5),
        (32, 30, 4),
    ]
    for minute, spoke, serving in steps:
        assert staged.stage is Stage.FIRST
        heard = None if spoke is None else NOON + timedelta(minutes=spoke)
        staged = advanced(staged, reports(heard, serving=serving), NOON + timedelta(minutes=minute))
    assert staged.stage is Stage.OPEN


HALTED_AT_B = {"first": "b", "stage": Stage.HALTED, "has_opened": False}


@pytest.mark.parametrize(
    ("history", "stores", "expected"),
    [
        ([("A", ""), ("X", "a"), ("B", "", HALTED_AT_B)], "", [("b", "A")]),
        ([("A", ""), ("X", "a"), ("B", "")], "", [("", "A"), ("a", "X")]),
        ([("A", ""), ("B", "", {"is_failing": True}), ("C", "")], "", [("", "A")]),
        ([("A", ""), ("B", ""), ("C", "a"), ("C", "b")], "ab", [("ab", "B")]),
        ([("A", ""), ("B", ""), ("C", ""), ("B", "a", {"undoes": {"C"}})], "a", [("a", "A")]),
        (
            [("A", ""), ("B", ""), ("A", "", {"undoes": {"B"}}), ("B", ""), ("C", "")],
            "",
            [("", "B")],
        ),
    ],
)
def test_each_store_goes_back_to_its_own_last_good_model(history, stores, expected):
    releases = [
        release(n, model, to, **dict(*more)) for n, (model, to, *more) in enumerate(history, 1)
    ]
    found = going_back(releases, frozenset(stores), None)
    assert [("".join(sorted(step.stores)), step.sha256) for step in found] == expected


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
    after = advanced(release(first="0", stage=stage), reports(**counts), NOON)
    assert (after.stage is Stage.HALTED) == halts
