"""A model in one file: a zip of `manifest.json` and `model.onnx`. Nothing in it is pickled."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec

from edge.core import limits
from edge.core.errors import BadInput
from edge.experiments.model.intervals import Range
from edge.suggesting.model.context import Context, Encoder
from edge.suggesting.model.memory import CAPACITY

FORMAT = 2
COUNTS, MEMORY = "counts", "memory"  # the rivals that need no training
_MANIFEST, _GRAPH = "manifest.json", "model.onnx"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


class BadBundle(BadInput):
    """It cannot serve here."""


class Accuracy(msgspec.Struct, frozen=True):
    questions: int
    top1: float
    top3: float


class Evaluation(msgspec.Struct, frozen=True):
    """Measured on the newest orders, before the model was allowed to learn from them."""

    model: Accuracy
    popular: Accuracy


class Comparison(msgspec.Struct, frozen=True):
    """On orders that neither had learned from. `lead` is ours in top-3 accuracy, in points."""

    rival: str  # `counts`, `memory`, or a model's id
    ours: Accuracy
    theirs: Accuracy
    lead: Range

    def __str__(self) -> str:
        rival = self.rival if self.rival in (COUNTS, MEMORY) else f"model {self.rival}"
        return (
            f"Against {rival}, on {self.ours.questions:,} questions: top-3 {self.ours.top3:.1%} to "
            f"{self.theirs.top3:.1%}, or {self.lead.estimate:+.1f} points "
            f"({self.lead.low:+.1f} to {self.lead.high:+.1f})."
        )


class SelfTest(msgspec.Struct, frozen=True):
    """Scores that PyTorch gave, which the graph must give again wherever it runs."""

    basket: tuple[str, ...]
    context: Context
    scores: dict[str, float]


class Manifest(msgspec.Struct, frozen=True):
    format: int
    encoder: Encoder
    orders: int
    trained_until: datetime | None
    evaluation: Evaluation | None
    self_tests: tuple[SelfTest, ...]
    comparisons: tuple[Comparison, ...] = ()
    memory_weight: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0
    # The latest baskets, as indexes into the encoder's items, for a box that lacks those orders.
    baskets: Annotated[tuple[tuple[int, ...], ...], msgspec.Meta(max_length=CAPACITY)] = ()


class _Versioned(msgspec.Struct):
    format: int


@dataclass(frozen=True)
class Bundle:
    data: bytes
    manifest: Manifest
    graph: bytes

    @cached_property
    def id(self) -> str:
        return id_of(hashlib.sha256(self.data).hexdigest())

    @classmethod
    def pack(cls, manifest: Manifest, graph: bytes) -> "Bundle":
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in ((_MANIFEST, msgspec.json.encode(manifest)), (_GRAPH, graph)):
                # A ZipInfo carries a fixed date, so equal models make equal files.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return cls(buffer.getvalue(), manifest, graph)

    @classmethod
    def read(cls, path: Path) -> "Bundle":
        _require_small(path.stat().st_size)
        return cls.unpack(path.read_bytes())

    @classmethod
    def unpack(cls, data: bytes) -> "Bundle":
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return cls(data, _manifest(_member(archive, _MANIFEST)), _member(archive, _GRAPH))
        except (*_DAMAGE, msgspec.DecodeError) as error:
            raise BadBundle(
                "damaged_bundle",
                "not a whole Maitre bundle ({why}); copy or train it again",
                why=str(error),
            ) from None


def id_of(sha256: str) -> str:
    return sha256[:12]


def _require_small(size: int) -> None:
    if size > limits.BUNDLE_BYTES:
        raise BadBundle(
            "large_bundle",
            "packed or unpacked, it is over the limit of {n} MiB for a bundle",
            n=limits.BUNDLE_BYTES // 2**20,
        )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("only deflate can be unpacked within a size limit")
    _require_small(entry.file_size)
    with archive.open(entry) as member:
        return member.read(limits.BUNDLE_BYTES + 1)


def _manifest(text: bytes) -> Manifest:
    if (found := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
        raise BadBundle(
            "newer_bundle",
            "bundle format {found} needs a newer Maitre; this one reads {known}",
            found=found,
            known=FORMAT,
        )
    if found < FORMAT:
        raise BadBundle("older_bundle", "bundle format {found} is too old; retrain it", found=found)
    return msgspec.json.decode(text, type=Manifest)
