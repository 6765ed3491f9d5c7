"""A release's manifest, and whether a store may act on it. Nothing here reads a clock or a disk.

1. It is signed by a trusted key. Nothing else in it is believed before that is known.
2. This software reads its format, and its bundle's.
3. It is addressed to this store, or to all.
4. Its bundle is within the size limit, and it has a hash for each chunk.
5. Its number is higher than that of any release accepted before. Going back is a new release.
"""

import hashlib
import math
from collections.abc import Iterable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from edge.core import limits
from edge.core.decoding import decode
from edge.core.errors import BadInput
from edge.fleet.reports import ReleaseNumber, Report, State
from edge.fleet.signing import Envelope, Purpose
from edge.fleet.topics import EVERY_STORE
from edge.fleet.trust import Trust
from edge.suggesting.model import bundle

FORMAT = 1
CHUNK_BYTES = 128_000

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Manifest(Struct, frozen=True):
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
    def of(cls, data: bytes, bundle_format: int, release: int) -> "Manifest":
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


class Choice(NamedTuple):
    newest: Manifest | None
    refusals: tuple[Report, ...]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def chunks_of(data: bytes) -> list[bytes]:
    return [data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES)]


def claim_in(payload: bytes) -> Claim | None:
    try:
        return decode(decode(payload, Envelope).signed, Claim)
    except BadInput:
        return None


def choose(payloads: Iterable[bytes], trust: Trust, store: str, accepted: str | None) -> Choice:
    """The release to fetch, if any. `accepted` is the model of the one that was accepted last."""
    verdicts = [judge(payload, trust, store) for payload in payloads]
    refusals = tuple(found for found in verdicts if isinstance(found, Report))
    sound = (found for found in verdicts if isinstance(found, Manifest))
    newest = max(sound, key=lambda manifest: manifest.release, default=None)
    if newest is None or newest.release > trust.floor:
        return Choice(newest, refusals)
    if (newest.release, newest.model) == (trust.floor, accepted):
        return Choice(None, refusals)
    reason = f"it is a replay, since release {trust.floor} was accepted before it"
    return Choice(None, (*refusals, Report(newest.release, State.IGNORED, reason)))


def judge(payload: bytes, trust: Trust, store: str) -> Manifest | Report:
    number = claim.release if (claim := claim_in(payload)) else None
    try:
        envelope = decode(payload, Envelope, "manifest")
        if envelope.key in trust.retired:
            return Report(number, State.IGNORED, "its key has been retired")
        _check_signature(envelope, trust)
        if claim and claim.format > FORMAT:
            raise BadInput(f"manifest format {claim.format} needs a newer Maitre than this one")
        manifest = decode(envelope.signed, Manifest, "manifest")
        _check_terms(manifest, store)
    except BadInput as error:
        return Report.of(number, State.REFUSED, str(error))
    return manifest


def _check_signature(envelope: Envelope, trust: Trust) -> None:
    if not envelope.signature:
        raise BadInput("it is unsigned")
    if envelope.key not in trust.keys:
        raise BadInput(f"it is signed by key {envelope.key[:8]}, which this store does not trust")
    if not envelope.is_genuine(Purpose.RELEASE):
        raise BadInput("its signature does not match, so it was altered")


def _check_terms(manifest: Manifest, store: str) -> None:
    if manifest.audience not in (EVERY_STORE, store):
        raise BadInput(f"it is addressed to {manifest.audience}")
    if manifest.bundle_format > bundle.FORMAT:
        raise BadInput(f"bundle format {manifest.bundle_format} needs a newer Maitre than this one")
    if manifest.size > limits.BUNDLE_BYTES:
        raise BadInput(f"its bundle is over the limit of {limits.BUNDLE_BYTES // 2**20} MiB")
    if len(manifest.chunks) != math.ceil(manifest.size / CHUNK_BYTES):
        raise BadInput("its list of chunks does not add up to its size")
