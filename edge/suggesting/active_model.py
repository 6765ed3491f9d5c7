"""Swapping the installed model in while serving, and keeping its track record."""

import logging
from collections import deque
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from time import monotonic

from edge.core.wording import Notice, notice
from edge.menu.model.menu import Menu
from edge.menu.snapshot import MenuConfig
from edge.runtime.snapshots import ConfigSnapshot, Snapshots
from edge.suggesting import self_test, sql
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.suggesting.model.inference import Model

_FAULTS, _WITHIN = 5, 100
_REMEMBERED = 1_000
RETRY_S = 300  # a self-test may fail only because the Pi was busy booting

log = logging.getLogger(__name__)


class TrackRecord:
    """The event loop writes, and any thread may read."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        self.failure: str | None = None
        self._asked = 0
        self._fell_back: deque[bool] = deque(maxlen=_REMEMBERED)
        self._faults: deque[int] = deque(maxlen=_FAULTS)

    @property
    def fallback_rate(self) -> float | None:
        latest = self._fell_back.copy()
        return sum(latest) / len(latest) if latest else None

    def note_answer(self, fell_back: bool) -> None:
        self._asked += 1
        self._fell_back.append(fell_back)

    def note_fault(self, error: Exception) -> None:
        if self._asked not in self._faults:
            self._faults.append(self._asked)
        if len(self._faults) == _FAULTS and self._asked - self._faults[0] < _WITHIN:
            how_often = f"{_FAULTS} of the last {_WITHIN} requests or fewer"
            self.failure = f"it failed on {how_often}: {error}"


def vet(bundle: Bundle, menu: Menu) -> None:
    if why := gate.misfit(bundle.manifest.encoder, menu):
        raise BadBundle("unfit_bundle", "it {why}", why=why)
    self_test.verify(bundle)


class ActiveModel:
    """The newest installed bundle that passes its self-test."""

    def __init__(
        self,
        snapshots: Snapshots,
        config: ConfigSnapshot[MenuConfig],
        repair: Callable[[Path], object],
    ) -> None:
        self.current: Model | None = None
        self.record = TrackRecord(None)
        self.installed = ConfigSnapshot(snapshots, sql.installed)
        self._db, self._config, self._repair = snapshots.db, config, repair
        self._tried: dict[int, str] = {}
        self.unloadable: str | None = None
        self._retry_at = 0.0

    @property
    def fault(self) -> Notice | None:
        if not (id := self.unloadable):
            return None
        return notice("model_unloadable", "model {id} cannot serve; install it again", id=id)

    @property
    def misfit(self) -> Notice | None:
        if not ((model := self.current) and gate.misfit(model.encoder, self._config.current.menu)):
            return None
        return notice(
            "model_outgrown",
            "model {id} knows too little of today's menu; train a new one",
            id=model.id,
        )

    def run(self) -> bool:
        installed = self.installed.current
        if installed == self._tried and not (self.unloadable and monotonic() > self._retry_at):
            return False
        serving = self.current and self.current.id
        newer = takewhile(lambda id: id != serving, installed.values())
        paths = (sql.bundle_path(self._db, id) for id in newer)
        bundle, failures = self_test.first_to_pass(paths, self._repair)
        for path, error in failures.items():
            log.error("Model %s cannot serve: %s", path.stem, error)
        failed = next((path.stem for path in failures), None)
        if bundle:
            self.current, self.record = Model(bundle), TrackRecord(bundle.id)
            log.info("Serving model %s", bundle.id)
        if self.current and self.current.id not in installed.values():  # it was withdrawn
            self.current, self.record = None, TrackRecord(None)
        self._tried, self.unloadable, self._retry_at = installed, failed, monotonic() + RETRY_S
        return True
