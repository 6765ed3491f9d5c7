"""What each job has come to, in the data folder's `jobs/`, for any process to read or cancel it.

A job's file has a line for each of its states, so a power cut can tear only the last. Its process
holds a lock on the file: one that is unfinished and unlocked was interrupted. They are not in the
database, since a backup must also run at head office, and while the database is damaged.
"""

import fcntl
import os
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path

import msgspec

from edge.core.wording import Notice
from edge.runtime.stored_notices import encoded, revived, storable, text

FOLDER = "jobs"
KEPT = 20


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"


class Job(msgspec.Struct):
    id: int
    title: str
    who: str
    started_at: datetime
    state: State = State.WAITING
    stage: str = ""
    percent: int | None = None  # of the stage
    result: list[Notice] = []
    error: Notice | None = None
    is_cancelling: bool = False

    @property
    def is_over(self) -> bool:
        return self.state not in (State.WAITING, State.RUNNING)


def newest(folder: Path) -> list[Job]:
    return [job for id in _ids(folder) if (job := find(folder, id))]


def find(folder: Path, id: int) -> Job | None:
    with suppress(OSError), _path(folder, id).open("rb") as file:
        is_alive = _is_locked(file.fileno())  # before the read, or a job could end in between
        for line in reversed(file.read().splitlines()):
            with suppress(ValueError, msgspec.DecodeError):
                job = msgspec.json.decode(line, type=Job)
                job.result, job.error = revived(job.result), revived(job.error)
                if not (job.is_over or is_alive):
                    job.state = State.INTERRUPTED
                job.is_cancelling = not job.is_over and is_cancelled(folder, id)
                return job
    return None


def cancel(folder: Path, id: int) -> bool:
    """False if it is over already. It stops at its next report of progress."""
    if is_under_way := bool((job := find(folder, id)) and not job.is_over):
        _path(folder, id).with_suffix(".cancel").touch()
    return is_under_way


def cancel_waiting(folder: Path) -> None:
    for job in newest(folder):
        if job.state is State.WAITING:
            cancel(folder, job.id)


def is_cancelled(folder: Path, id: int) -> bool:
    return _path(folder, id).with_suffix(".cancel").exists()


def create(folder: Path) -> tuple[int, int]:
    """A new job's id, and its file's locked descriptor."""
    (folder / FOLDER).mkdir(mode=0o700, exist_ok=True)
    for old in _ids(folder)[KEPT - 1 :]:
        if (job := find(folder, old)) is None or job.is_over:
            for path in (folder / FOLDER).glob(f"{old}.*"):
                path.unlink(missing_ok=True)
    while True:
        id = max(_ids(folder), default=0) + 1
        with suppress(FileExistsError):
            file = os.open(_path(folder, id), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            fcntl.flock(file, fcntl.LOCK_EX)
            return id, file


def append(file: int, job: Job) -> None:
    stored = msgspec.structs.replace(
        job,
        title=text(job.title),
        who=text(job.who),
        result=list(map(storable, job.result)),
        error=job.error and storable(job.error),
    )
    os.write(file, b"\n" + encoded(stored))
    if job.state is not State.RUNNING:
        os.fsync(file)


def _ids(folder: Path) -> list[int]:
    names = (path.stem for path in (folder / FOLDER).glob("*.jsonl"))
    return sorted((int(name) for name in names if name.isdecimal()), reverse=True)


def _path(folder: Path, id: int) -> Path:
    return folder / FOLDER / f"{id}.jsonl"


def _is_locked(file: int) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False
