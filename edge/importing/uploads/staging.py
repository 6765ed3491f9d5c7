"""An uploaded file waits in the data folder between its preview and the owner's yes.

Each upload is a folder with the file, its latest preview, and the job that last worked on it.
"""

import fcntl
import re
import secrets
import shutil
import time
import zipfile
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from edge.core.errors import BadInput, NotFound
from edge.db import files
from edge.runtime import job_log
from edge.runtime.job_log import Job

KEPT, KEPT_S = 4, 24 * 3600
_FOLDER = "uploads"
_ROOM_LEFT = 64 * 2**20  # for the service's own writes
_SMALL_BYTES = 2 * 2**20
_WORKBOOK = re.compile(r"\.(xls.?|ods)$", re.IGNORECASE)


class Work(msgspec.Struct):
    job: int
    is_import: bool  # and not a preview


@dataclass(frozen=True)
class Upload:
    data_folder: Path
    key: str

    @property
    def folder(self) -> Path:
        return self.data_folder / _FOLDER / self.key

    @property
    def preview_path(self) -> Path:
        return self.folder / "preview.json"

    @property
    def path(self) -> Path:
        if found := self.find():
            return found
        raise _gone()

    def find(self) -> Path | None:
        """None once it is imported."""
        return next(self.folder.glob("file/[!.]*"), None)

    @property
    def is_small(self) -> bool:
        """Then it is read before a job could start. A workbook within a zip may be of any size."""
        if not zipfile.is_zipfile(path := self.path):
            return path.stat().st_size <= _SMALL_BYTES
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
            is_nested = any(_WORKBOOK.search(member.filename) for member in members)
            return not is_nested and sum(member.file_size for member in members) <= _SMALL_BYTES
        return True  # its refusal is quick

    def locked(self) -> AbstractContextManager[None]:
        """Two taps, or two managers, take turns."""
        return files.locked_folder(self.folder, fcntl.LOCK_EX)

    def work(self) -> Work | None:
        with suppress(FileNotFoundError):
            return msgspec.json.decode((self.folder / "work.json").read_bytes(), type=Work)
        return None

    def note(self, work: Work | None) -> None:
        if work:
            files.write_durably(self.folder / "work.json", msgspec.json.encode(work))
        else:
            (self.folder / "work.json").unlink(missing_ok=True)

    def job(self) -> Job | None:
        return job_log.find(self.data_folder, work.job) if (work := self.work()) else None

    @property
    def is_busy(self) -> bool:
        return bool((job := self.job()) and not job.is_over)

    def forget_file(self) -> None:
        """An export may name customers. What stays leads a second tap to the import's result."""
        shutil.rmtree(self.folder / "file", ignore_errors=True)
        self.preview_path.unlink(missing_ok=True)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def keep(data_folder: Path, name: str, content: IO[bytes]) -> Upload:
    """The file keeps a safe form of its name, for the log. The oldest uploads make room for it."""
    for old in waiting(data_folder)[KEPT - 1 :]:
        if not old.is_busy:
            old.discard()
    if shutil.disk_usage(data_folder).free < content.seek(0, 2) + _ROOM_LEFT:
        raise BadInput("no_room_for_upload", "The appliance's disk has no room for that file.")
    upload = Upload(data_folder, secrets.token_hex(12))
    safe_name = re.sub(r"[^\w .()-]", "_", name)[-50:].strip(". ") or "file"
    (upload.folder / "file").mkdir(parents=True)
    content.seek(0)
    # Or a power cut could leave a shorter file that still reads.
    with files.replacing(upload.folder / "file" / safe_name, private=True) as file:
        shutil.copyfileobj(content, file)
    return upload


def with_key(data_folder: Path, key: str) -> Upload:
    upload = Upload(data_folder, key)
    if not (re.fullmatch("[0-9a-f]{24}", key) and upload.folder.is_dir()):
        raise _gone()
    return upload


def waiting(data_folder: Path) -> list[Upload]:
    """Those that are not imported yet, newest first."""
    arrived = {}
    for path in data_folder.glob(f"{_FOLDER}/*/file/[!.]*"):
        with suppress(FileNotFoundError):
            arrived[Upload(data_folder, path.parents[1].name)] = path.stat().st_mtime_ns
    return sorted(arrived, key=arrived.__getitem__, reverse=True)


def prune(data_folder: Path) -> None:
    """What nobody came back to."""
    for folder in data_folder.glob(f"{_FOLDER}/*"):
        with suppress(FileNotFoundError):
            upload = Upload(data_folder, folder.name)
            if time.time() - folder.stat().st_mtime > KEPT_S and not upload.is_busy:
                upload.discard()


def _gone() -> NotFound:
    return NotFound("upload_gone", "That upload is no longer here. Choose the file again.")
