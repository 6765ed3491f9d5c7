"""A backup is a zip of what cannot be made again. Unzipped, it is a data folder without secrets.

Its format is that of the databases in it, so the same migrations open an old one.
"""

import hashlib
import re
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec

from edge.alerts import storing as alerts
from edge.core import limits
from edge.core.errors import BadInput, NeedsRepair
from edge.db import Db, database, files, integrity, tables
from edge.db.database import Damaged, WrongFormat
from edge.fleet.office import database as office
from edge.runtime import jobs
from edge.suggesting import sql as suggesting_sql
from edge.system import authority
from edge.system.backup import sealing
from edge.system.backup.sealing import Sealed, Secrets

DATABASES = {database.DATABASE_NAME: Db, office.DATABASE_NAME: office.Office}
# A `-wal` is only ever in a data folder, such as that of a card that no longer boots.
_WHOLE_FILES = [*DATABASES, *(f"{name}-wal" for name in DATABASES), authority.FILE, sealing.FILE]
_WHOLE_FILES.append(alerts.SETUP_FILE)
_BUNDLE_FOLDERS = (suggesting_sql.FOLDER, "releases")
_BUNDLE = re.compile(r"[0-9a-f]{12,64}\.bundle")
_ENTRY = b"PK\1\2"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, msgspec.DecodeError)

Place = Path | zipfile.Path


class BadBackup(BadInput):
    """It is damaged, so an older one may be taken instead."""


def databases_in(folder: Path) -> list[str]:
    return [name for name in DATABASES if (folder / name).exists()]


def require_databases(folder: Path) -> list[str]:
    if not (names := databases_in(folder)):
        raise database.no_restaurant(folder)
    return names


def write(
    folder: Path, file: IO[bytes], scratch: Path, key: str, is_resealing: bool = False
) -> None:
    """While the folder is in use. A damaged database makes no backup.

    Resealing keeps the databases' format, and cannot be cancelled: it follows a finished backup.
    """
    password, progress = None, (lambda stage: None) if is_resealing else jobs.progress
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in databases_in(folder):
            with _reading(folder / name, is_resealing) as connection:
                progress("Checking the database")
                integrity.check(connection, folder / name)
                progress("Copying the database")
                _copy_without_secrets(connection, copy := scratch / name)
                password = password or sealing.broker_password(connection)
            progress("Packing the backup")
            archive.write(copy, name)
            copy.unlink()
        for name in _bundles(folder):
            with suppress(FileNotFoundError):  # a newer model has just pushed it out
                if is_sound_bundle(folder / name):
                    archive.write(folder / name, name, zipfile.ZIP_STORED)
        secrets = Secrets(sealing.authority_in(folder), password, sealing.alerts_in(folder))
        sealed = Sealed.of(secrets, key)
        archive.writestr(sealing.FILE, msgspec.json.encode(sealed))


@contextmanager
def _reading(path: Path, as_it_is: bool) -> Iterator[sqlite3.Connection]:
    if as_it_is:
        with database.translated(path), closing(sqlite3.connect(path)) as connection:
            yield connection
    else:
        with DATABASES[path.name](path.parent) as db, db.read() as tx:
            yield tx.conn


def _copy_without_secrets(source: sqlite3.Connection, target: Path) -> None:
    with integrity.new_copy(target) as empty:
        tables.copy_all(source, empty, sealing.WITHOUT_SECRETS)
        empty.execute("PRAGMA journal_mode = WAL")


def extract(source: Path, staged: Path) -> None:
    """Only the files that belong in a backup."""
    try:
        if source.is_dir():
            _copy(source, staged)
        else:
            with zipfile.ZipFile(source) as archive:
                _require_whole(archive, staged)
                _copy(_top_of(archive), staged)
        Sealed.read(staged)
    except DAMAGE as error:
        raise BadBackup(
            "not_a_backup",
            "{path} is cut short, damaged or no backup ({why})",
            path=source,
            why=str(error),
        ) from None


def unpack(source: Path, staged: Path) -> None:
    """Afterwards `staged` is a sound data folder in today's format."""
    extract(source, staged)
    try:
        for name in databases_in(staged):
            check_and_upgrade(staged / name)
    except Damaged as error:
        raise BadBackup(
            "backup_database_damaged",
            "{path}: its {name} is damaged ({finding})",
            path=source,
            name=error.path.name,
            finding=error.finding,
        ) from None
    except WrongFormat as error:  # not damage, so an older backup beside it is no substitute
        why = msgspec.structs.replace(error.notice, params={"path": name})
        raise BadInput("backup_format", "{path}: its {why}", path=source, why=why) from None


def check_and_upgrade(path: Path) -> None:
    """Of a database that nothing has open."""
    integrity.require_sound(path)
    with database.connect(path, "rw") as tx:
        tx.enable_wal()  # a spare copy has none
    DATABASES[path.name](path.parent).close()


def _require_whole(archive: zipfile.ZipFile, staged: Path) -> None:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > (free := shutil.disk_usage(staged).free):
        raise NeedsRepair(
            "no_room_to_unpack",
            "it unpacks to {size:,.1f} GB, and {free:,.1f} GB are free",
            size=size / 1e9,
            free=free / 1e9,
        )
    for entry in archive.infolist():
        # No checksum covers a zip's directory, where one wrong length hides the entries after it.
        if entry.header_offset < 0 or _ENTRY in entry.extra + entry.comment:
            raise ValueError("its list of files is wrong")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{entry.filename!r} is not deflated")
    if damaged := archive.testzip():
        raise ValueError(f"{damaged!r} fails its checksum")


def _top_of(archive: zipfile.ZipFile) -> zipfile.Path:
    """A download that was unzipped and zipped again has gained a folder."""
    paths = [path for path in map(PurePosixPath, archive.namelist()) if path.name in DATABASES]
    if not paths:
        raise ValueError(f"it holds no {database.DATABASE_NAME}")
    return zipfile.Path(archive).joinpath(*min(paths, key=lambda p: len(p.parts)).parent.parts)


def _copy(top: Place, staged: Path) -> None:
    whole = [name for name in _WHOLE_FILES if (top / name).exists()]
    for name in [*whole, *(name for name in _bundles(top) if is_sound_bundle(top / name))]:
        (staged / name).parent.mkdir(mode=0o700, exist_ok=True)
        with (top / name).open("rb") as file, files.replacing(staged / name, private=True) as copy:
            shutil.copyfileobj(file, copy)


def _bundles(top: Place) -> Iterator[str]:
    for folder in _BUNDLE_FOLDERS:
        if (top / folder).exists():
            names = sorted(path.name for path in (top / folder).iterdir())
            yield from (f"{folder}/{name}" for name in names if _BUNDLE.fullmatch(name))


def is_sound_bundle(bundle: Place) -> bool:
    """A bundle is named after its hash."""
    with bundle.open("rb") as file:
        digest = hashlib.sha256(file.read(limits.BUNDLE_BYTES + 1)).hexdigest()
    return digest.startswith(bundle.name.removesuffix(".bundle"))
