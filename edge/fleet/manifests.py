"""A release's manifest, and whether a store may act on it. Nothing here reads a clock or a disk.

1. It is signed by a trusted key. Nothing else in it is believed before that is known.
2. This software reads its format, and that of its bundle or menu.
3. It is addressed to this store, or to all.
4. Its bundle is within the size limit, and it has a hash for each chunk.
5. Its number is higher than that of any accepted before on its track. Going back is a new release.
"""

import hashlib
import math
from collections.abc import Iterable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from edge.core import limits
from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.reports import ReleaseNumber, ReleaseState, Report, parsed
from edge.fleet.topics import EVERY_STORE
from edge.fleet.tracks import MENU_FORMAT, Track
from edge.fleet.trust import Trust
from edge.suggesting.model import bundle

FORMAT = 1
CHUNK_BYTES = 128_000
_CONTENTS = {Track.MODEL: ("bundle", bundle.FORMAT), Track.MENU: ("menu", MENU_FORMAT)}

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class ReleaseManifest(Struct, frozen=True):
    """`audience` is a store's id, or empty for all. `is_shared` chunks are under `all`.

    `even_if_worse` overrides the store's gate.
    """

    format: int
    release: ReleaseNumber
    audience: str
    is_shared: bool
    bundle_format: int
    size: Annotated[int, Meta(gt=0)]
    sha256: Sha256
    chunks: tuple[Sha256, ...]
    even_if_worse: bool | None = None

    @classmethod
    def of(cls, data: bytes, bundle_format: int, release: int) -> "ReleaseManifest":
        hashes = tuple(map(digest, chunks_of(data)))
        return cls(
            FORMAT, release, EVERY_STORE, True, bundle_format, len(data), digest(data), hashes
        )

    @property
    def model(self) -> str:
        return bundle.id_of(self.sha256)

    @property
    def chunks_home(self) -> str:
        return EVERY_STORE if self.is_shared else self.audience

    def fault_in(self, number: int, chunk: bytes) -> str | None:
        expected = min(CHUNK_BYTES, self.size - number * CHUNK_BYTES)
        if len(chunk) != expected:
            how = "cut short" if len(chunk) < expected else "oversized"
            return f"chunk {number} is {how}, with {len(chunk):,} bytes for {expected:,}"
        if digest(chunk) != self.chunks[number]:
            return f"chunk {number} does not match its signed hash"
        return None


class Claim(Struct, frozen=True):
    """What a manifest of any format says about itself. It may be false."""

    release: ReleaseNumber
    format: int = FORMAT
    sha256: Sha256 | None = None


class Selection(NamedTuple):
    newest: ReleaseManifest | None
    refusals: tuple[Report, ...]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def chunks_of(data: bytes) -> list[bytes]:
    return [data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES)]


def claim_in(payload: bytes) -> Claim | None:
    envelope = parsed(payload, Envelope)
    return parsed(envelope.signed, Claim) if envelope else None


def choose(
    payloads: Iterable[bytes],
    trust: Trust,
    store: str,
    accepted: str | None,
    track: Track = Track.MODEL,
) -> Selection:
    """The release to fetch, if any. `accepted` starts the hash of the one accepted last."""
    verdicts, floor = (
        [judge(payload, trust, store, track) for payload in payloads],
        trust.floor_of(track),
    )
    refusals = tuple(verdict for verdict in verdicts if isinstance(verdict, Report))
    sound = (verdict for verdict in verdicts if isinstance(verdict, ReleaseManifest))
    newest = max(sound, key=lambda manifest: manifest.release, default=None)
    if newest is None or newest.release > floor:
        return Selection(newest, refusals)
    if newest.release == floor and accepted and newest.sha256.startswith(accepted):
        return Selection(None, refusals)
    reason = f"it is a replay, since release {floor} was accepted before it"
    return Selection(None, (*refusals, Report(newest.release, ReleaseState.IGNORED, reason)))


def judge(
    payload: bytes, trust: Trust, store: str, track: Track = Track.MODEL
) -> ReleaseManifest | Report:
    number = claim.release if (claim := claim_in(payload)) else None
    try:
        envelope = decode(payload, Envelope, "manifest")
        if envelope.key in trust.retired:
            return Report(number, ReleaseState.IGNORED, "its key has been retired")
        _check_signature(envelope, trust, track.purpose)
        _check_format("manifest", claim.format if claim else FORMAT, FORMAT)
        manifest = decode(envelope.signed, ReleaseManifest, "manifest")
        _check_terms(manifest, store, *_CONTENTS[track])
    except BadInput as error:
        return Report.of(number, ReleaseState.REFUSED, error)
    return manifest


def _check_signature(envelope: Envelope, trust: Trust, purpose: Purpose) -> None:
    if not envelope.signature:
        raise BadInput("release_unsigned", "it is unsigned")
    if envelope.key not in trust.keys:
        raise BadInput("untrusted_key", "this store does not trust key {key:.8}", key=envelope.key)
    if not envelope.is_genuine(purpose):
        raise BadInput("release_altered", "its signature does not match, so it was altered")


def _check_format(of: str, format: int, newest: int) -> None:
    if format > newest:
        raise BadInput("newer_release", "{of} format {n} needs a newer Maitre", of=of, n=format)


def _check_terms(manifest: ReleaseManifest, store: str, of: str, newest: int) -> None:
    if manifest.audience not in (EVERY_STORE, store):
        raise BadInput("release_misaddressed", "it is addressed to {to}", to=manifest.audience)
    _check_format(of, manifest.bundle_format, newest)
    check_size(manifest, of)


def check_size(manifest: ReleaseManifest, of: str) -> None:
    if manifest.size > limits.BUNDLE_BYTES:
        mib = limits.BUNDLE_BYTES // 2**20
        raise BadInput(
            "release_too_large", "its {of} is over the limit of {mib} MiB", of=of, mib=mib
        )
    if len(manifest.chunks) != math.ceil(manifest.size / CHUNK_BYTES):
        raise BadInput("wrong_chunk_count", "its list of chunks does not add up to its size")
