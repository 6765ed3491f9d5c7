"""Long work, such as an import, training or a backup: one low-priority child process at a time.

The work is a function that yields notices, its result. It reports with `progress` or `tracked`,
which are also the only places where it can be cancelled, so it must not call them after its last
commit. A job ends with the process that started it, so the work must be safe to kill.
"""

import gc
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NamedTuple, TypeVar

from edge.core.errors import MaitreError, TryAgain
from edge.core.settings import now
from edge.core.wording import Notice
from edge.db import files
from edge.runtime import job_log
from edge.runtime.job_log import Job, State

T = TypeVar("T")
Work = Callable[[], Iterable[Notice]]

LOCK = "job.lock"
_NICENESS = 10  # no lower, since it holds the write lock now and then
_LOOK_EVERY_S = 0.2


class Ending(NamedTuple):
    job: Job
    error: BaseException | None = None


class _Cancelled(BaseException):
    """Not an Exception, so that no handler in the work takes it for a fault to go on from."""


class _Runner:
    """A job's own side.

    Where the card takes no record, it runs without one, and at once: nobody could see it wait, and
    a backup from a failing card must not wait for training.
    """

    current: "_Runner | None" = None

    def __init__(self, folder: Path, title: str, who: str) -> None:
        self.folder, self.job, self.file = folder, Job(0, title, who, now()), -1
        self.watch: Callable[[Job], object] | None = None
        self.look_at = 0.0
        if any(folder.glob("*.db")):  # a mistyped folder is left as it is
            try:
                self.job.id, self.file = job_log.create(folder)
                job_log.append(self.file, self.job)
            except OSError:
                self.hand_over()
                self.job.id, self.file = 0, -1

    def perform(self, work: Work, starter: Connection) -> None:
        threading.Thread(target=_end_with, args=[starter], daemon=True).start()
        signal.signal(signal.SIGINT, _interrupt_once)
        os.nice(_NICENESS)
        gc.set_threshold(100_000)  # a long file makes millions of objects that free themselves
        with suppress(OSError):  # when memory runs out, the kernel takes this and not the server
            Path("/proc/self/oom_score_adj").write_text("1000")
        _Runner.current, job = self, self.job
        error: BaseException | None = None
        try:
            self._take_turn()
            job.result.extend(work())
            job.state = State.DONE
        except _Cancelled:
            job.state, error = State.CANCELLED, TryAgain("job_cancelled", "the job was cancelled")
        except KeyboardInterrupt as interrupt:
            job.state, error = State.INTERRUPTED, interrupt
        except Exception as fault:
            error = reported = _reportable(fault)
            job.state, job.error = State.FAILED, reported.notice
        self._save()
        starter.send(Ending(job, error))

    def report(self, stage: str, percent: int | None) -> None:
        self.look_at = time.monotonic() + _LOOK_EVERY_S
        if self.job.id and job_log.is_cancelled(self.folder, self.job.id):
            raise _Cancelled
        if (stage, percent) != (self.job.stage, self.job.percent):
            self.job.stage, self.job.percent = stage, percent
            self._save()

    def hand_over(self) -> None:
        """In the starter, so that the lock on the record ends with the child."""
        if self.file >= 0:
            os.close(self.file)

    def _take_turn(self) -> None:
        """The lock goes when the process does."""
        if self.job.id:
            with suppress(OSError):
                while files.lock(self.folder / LOCK, wait_s=0) is None:
                    self.report("Waiting for another job to finish", None)
                    time.sleep(_LOOK_EVERY_S)
        self.job.state = State.RUNNING
        self.report("Starting", None)

    def _save(self) -> None:
        with suppress(OSError):
            job_log.append(self.file, self.job)
        if self.watch:
            with suppress(OSError):  # a terminal that has gone is no reason to stop
                self.watch(self.job)


def by_name(function: str, *arguments: object) -> Iterable[Notice]:
    """Work whose module only the job may import. `function` is `package.module:name`."""
    work: Callable[..., Iterable[Notice]] = pkgutil.resolve_name(function)
    return work(*arguments)


def is_running() -> bool:
    """In this process."""
    return _Runner.current is not None


def progress(stage: str, done: int = 0, total: int | None = None) -> None:
    """Outside a job it does nothing."""
    if runner := _Runner.current:
        runner.report(stage, min(100 * done // total, 100) if total else None)


def tracked(items: Iterable[T], stage: str, total: int | None = None) -> Iterable[T]:
    def reporting(runner: _Runner) -> Iterator[T]:
        for done, item in enumerate(items):
            if not done or time.monotonic() >= runner.look_at:
                progress(stage, done, total)
            yield item

    return reporting(_Runner.current) if _Runner.current else items


def run(folder: Path, title: str, who: str, work: Work, watch: Callable[[Job], object]) -> Ending:
    """For a command. A fork spares it a second start, and `watch` is called in that child."""
    if threading.active_count() > 1:  # a lock that another thread holds would hang the fork
        return start(folder, title, who, work)[1].result()
    runner, (ours, theirs) = _Runner(folder, title, who), Pipe()
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            ours.close()
            runner.watch = watch
            runner.perform(work, theirs)
        finally:
            os._exit(0)
    theirs.close()
    runner.hand_over()
    try:
        return _ending(runner.job, ours)
    except KeyboardInterrupt:
        os.kill(child, signal.SIGINT)
        return _ending(runner.job, ours)
    finally:
        ours.close()
        os.waitpid(child, 0)


def start(
    folder: Path, title: str, who: str, work: Work, pass_fds: Iterable[int] = ()
) -> tuple[int, Future[Ending]]:
    """For the server, whose threads rule a fork out. `work` must pickle. Gives the job's id too."""
    pickled, ending = pickle.dumps(work), Future[Ending]()
    runner, (ours, theirs) = _Runner(folder, title, who), Pipe()
    program = f"import {__name__} as jobs; jobs._serve({theirs.fileno()})"
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno(), *pass_fds, *[runner.file] * (runner.file >= 0)],
        )
    finally:
        theirs.close()
        runner.hand_over()

    def wait() -> None:
        with ours:
            with suppress(OSError):  # then it has died, and `_ending` says so
                ours.send((runner, pickled))
            found = _ending(runner.job, ours)
        child.wait()
        ending.set_result(found)

    threading.Thread(target=wait, name="job", daemon=True).start()
    return runner.job.id, ending


def _serve(descriptor: int) -> None:
    runner, work = (starter := Connection(descriptor)).recv()
    runner.perform(lambda: pickle.loads(work)(), starter)  # only now are its modules imported


def _ending(job: Job, child: Connection) -> Ending:
    try:
        ending: Ending = child.recv()
    except (EOFError, OSError):
        job.state = State.INTERRUPTED
        return Ending(job, TryAgain("job_killed", "the job was killed, perhaps for lack of memory"))
    return ending


def _reportable(fault: Exception) -> MaitreError:
    match fault:
        case MaitreError():
            return fault
        case OSError(filename=name, strerror=why) if name:
            return MaitreError("file_fault", "{path}: {why}", path=name, why=why)
        case OSError():
            return MaitreError("system_fault", "{why}", why=str(fault))
    traceback.print_exception(fault)
    return MaitreError("job_fault", "the job failed with an internal error, which is in the log")


def _end_with(starter: Connection) -> None:
    """The starter sends nothing more, so this wakes only when it has gone."""
    starter.poll(None)
    os._exit(1)


def _interrupt_once(*_: object) -> None:
    """Ctrl-C comes from the terminal and again from the starter, and clearing up must go on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt
