"""A fitted model as a folder of plain data: `model.json`, and the npz file that it names.

Replacing `model.json` is the one step that turns the old model into the new. Files for people,
such as the report, go just before that step and return just after it, so they may be missing after
a power cut, but never describe another model than the folder's.
"""

import fcntl
import hashlib
import io
import os
import zipfile
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.core.errors import BadInput
from edge.db.files import locked_folder, scratch, sync_folder, write_durably

T = TypeVar("T")
Arrays = Mapping[str, NDArray[Any]]

MANIFEST = "model.json"
_FileName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*\Z")]


class _Identity(msgspec.Struct):
    """The part of the manifest that no later format may change."""

    kind: Annotated[str, msgspec.Meta(pattern=r"^[a-z]{1,20}\Z")]
    format: int
    files: list[_FileName]  # all that the model owns, its arrays first


class _Manifest(_Identity):
    details: msgspec.Raw
    sha256: str  # of the arrays' file


def require_room(folder: Path, kind: str, *files: str) -> None:
    """Call it before long work. `files` are those that will be saved beside the model."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise BadInput(
            "model_folder_unwritable", "{path} is not a folder that can be written to", path=nearest
        )
    owned = _owned(folder, kind)
    for name in files:
        if name not in owned and (folder / name).exists():
            raise BadInput(
                "not_a_models_file",
                "{path} is not a model's; move it, or choose another folder",
                path=folder / name,
            )


def save(
    folder: Path,
    kind: str,
    version: int,
    details: object,
    arrays: Arrays,
    files: Mapping[str, bytes] | None = None,
    is_private: bool = False,
) -> None:
    """`details` is whatever msgspec can encode. `files` go beside the model, under their names.

    Only its owner can read a private model. The files beside it are as any others.
    """
    files = files or {}
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    packed = buffer.getvalue()
    digest = hashlib.sha256(packed).hexdigest()
    npz = f"arrays-{digest[:16]}.npz"
    manifest = _Manifest(
        kind, version, [npz, *files], msgspec.Raw(msgspec.json.encode(details)), digest
    )
    contents = {npz: packed, MANIFEST: msgspec.json.encode(manifest), **files}
    folder.mkdir(parents=True, exist_ok=True)
    with locked_folder(folder, fcntl.LOCK_EX):
        require_room(folder, kind, *files)
        _replace(folder, _owned(folder, kind), contents, {npz, MANIFEST} if is_private else ())


def load(folder: Path, kind: str, version: int, shape: type[T]) -> tuple[T, Arrays]:
    """The details, as a `shape`, and the arrays. `version` is the newest that the caller reads."""
    if not (folder / MANIFEST).is_file():
        raise BadInput("no_model_in_folder", "{path} holds no model", path=folder, kind=kind)
    try:
        with locked_folder(folder, fcntl.LOCK_SH):
            manifest = _manifest(folder, kind, version)
            packed = (folder / manifest.files[0]).read_bytes()
        if hashlib.sha256(packed).hexdigest() != manifest.sha256:
            raise ValueError(f"{manifest.files[0]} has changed")
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return msgspec.json.decode(manifest.details, type=shape), dict(arrays)
    except (ValueError, LookupError, EOFError, FileNotFoundError, zipfile.BadZipFile) as error:
        raise damaged(folder, kind, error) from None


def damaged(folder: Path, kind: str, why: object) -> BadInput:
    return BadInput(
        "model_folder_damaged",
        "{path}: the model is damaged ({why})",
        path=folder,
        why=str(why),
        kind=kind,
    )


def _manifest(folder: Path, kind: str, version: int) -> _Manifest:
    if _identity(folder, kind).format > version:
        raise BadInput(
            "model_folder_too_new",
            "{path} holds a model from a newer Maitre; upgrade, or fit it again",
            path=folder,
        )
    return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)


def _owned(folder: Path, kind: str) -> list[str]:
    path = folder / MANIFEST
    try:
        return _identity(folder, kind).files if path.exists() else []
    except ValueError:
        raise BadInput(
            "foreign_manifest",
            "{path} is damaged or not Maitre's; choose an empty folder",
            path=path,
        ) from None


def _identity(folder: Path, kind: str) -> _Identity:
    found = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Identity)
    if found.kind != kind:
        raise BadInput(
            "other_kind_of_model",
            "{path} holds a {found} model, not a {kind} model; choose another folder",
            path=folder,
            found=found.kind,
            kind=kind,
        )
    return found


def _replace(
    folder: Path, old: list[str], contents: dict[str, bytes], private: Container[str]
) -> None:
    """All is drafted first, so that a full disk changes nothing."""
    with scratch(folder) as drafts:
        for name, data in contents.items():
            write_durably(drafts / name, data, name in private)
        for name in old[1:]:
            (folder / name).unlink(missing_ok=True)
        for name in contents:
            (drafts / name).replace(folder / name)
            sync_folder(folder)
    for name in set(old) - contents.keys():
        (folder / name).unlink(missing_ok=True)
