"""Fetching one release's chunks. Those on disk are checked and kept, so it resumes anywhere."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from edge.core.errors import BadInput
from edge.fleet import topics
from edge.fleet.link import Link, Message
from edge.fleet.manifests import ReleaseManifest, digest
from edge.fleet.reports import ReleaseState, Report

FIRST_TIMEOUT_S, LONGEST_TIMEOUT_S = 5.0, 120.0
_WINDOW = 4  # few enough for a broker's queue, and for a slow link to stay responsive
_LONGEST_WAIT_S = 600  # for a chunk, however much else is arriving


class Download:
    def __init__(self, folder: Path, manifest: ReleaseManifest) -> None:
        self.manifest, self._folder = manifest, folder
        folder.mkdir(mode=0o700, exist_ok=True)
        for path in folder.iterdir():
            if path.name not in manifest.chunks:
                path.unlink()
        self._missing = [n for n in range(len(manifest.chunks)) if not self._holds(n)]
        self._asked: dict[str, int] = {}
        self._faults: dict[int, str] = {}
        self._asked_at, self._timeout_s = time.monotonic(), FIRST_TIMEOUT_S

    @property
    def is_complete(self) -> bool:
        return not self._missing

    @property
    def report(self) -> Report:
        if not self._faults:
            return Report(self.manifest.release, ReleaseState.FETCHING)
        return Report(self.manifest.release, ReleaseState.STALLED, self._faults[min(self._faults)])

    def take(self, link: Link, message: Message) -> None:
        if (number := self._asked.get(message.topic)) is None or not message.payload:
            return
        if fault := self.manifest.fault_in(number, message.payload):
            self._faults[number] = f"refused, because {fault}"
            return
        self._path(number).write_bytes(message.payload)  # no sync: a torn one fails its hash
        link.unsubscribe(message.topic)
        del self._asked[message.topic]
        self._missing.remove(number)
        self._faults.pop(number, None)
        self._asked_at, self._timeout_s = time.monotonic(), FIRST_TIMEOUT_S

    def ask(self, link: Link) -> None:
        if self._asked and self._is_overdue(link):
            for number in self._asked.values():
                self._faults.setdefault(number, f"chunk {number} has not arrived")
            self._timeout_s = min(2 * self._timeout_s, LONGEST_TIMEOUT_S)
            self._asked.clear()
        home, sha256 = self.manifest.chunks_home, self.manifest.sha256
        wanted = {topics.chunk(home, sha256, number): number for number in self._missing[:_WINDOW]}
        if new := [topic for topic in wanted if topic not in self._asked]:
            link.subscribe(*new)
            self._asked, self._asked_at = wanted, time.monotonic()

    def abandon(self, link: Link) -> None:
        if self._asked:
            link.unsubscribe(*self._asked)

    def assembled(self) -> bytes:
        data = b"".join(self._path(n).read_bytes() for n in range(len(self.manifest.chunks)))
        if digest(data) != self.manifest.sha256:
            raise BadInput("wrong_release_hash", "its chunks do not add up to its signed hash")
        return data

    def _is_overdue(self, link: Link) -> bool:
        """While bytes are still coming in, the link is only slow."""
        waited, silent = (time.monotonic() - since for since in (self._asked_at, link.heard_at))
        is_quiet = silent > min(self._timeout_s, FIRST_TIMEOUT_S)
        return (is_quiet and waited > self._timeout_s) or waited > _LONGEST_WAIT_S

    def _path(self, number: int) -> Path:
        return self._folder / self.manifest.chunks[number]

    def _holds(self, number: int) -> bool:
        path = self._path(number)
        return path.exists() and not self.manifest.fault_in(number, path.read_bytes())


def discard(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
