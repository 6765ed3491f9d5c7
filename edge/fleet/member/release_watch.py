"""Goes back to the model before, when a release fails in service. This needs no broker."""

import faulthandler
import logging
import os
import re
from pathlib import Path

from msgspec.structs import replace

from edge.core.clock import Clock
from edge.db import Db, changes
from edge.fleet.member.membership import ACCEPTED
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.active_model import ActiveModel
from edge.suggesting.model import inference

_CRASH_LOG = "crash.log"  # a kill or a power cut leaves no trace in it
_MODELS_FILE = re.escape(inference.__name__.replace(".", "/") + ".py")
_IN_THE_MODEL = re.compile(rf"^Current thread .*\n(?: .*\n)*? +File .*/{_MODELS_FILE}", re.M)

log = logging.getLogger(__name__)


def record_crashes(folder: Path) -> None:
    """From now on, a fatal signal writes each thread's stack. A hang ends in one, from gunicorn."""
    faulthandler.enable(os.open(folder / _CRASH_LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600))


class ReleaseWatch:
    def __init__(self, db: Db, clock: Clock, model: ActiveModel) -> None:
        self._db, self._clock, self._model = db, clock, model

    def review_crash(self) -> None:
        """Before any model is loaded."""
        path = self._db.folder / _CRASH_LOG
        if path.exists() and (stacks := path.read_text(errors="replace")):
            log.error("The last run crashed:\n%s", stacks)
            if _IN_THE_MODEL.search(stacks):
                active = next(iter(self._model.installed.current.values()), None)
                self._withdraw(active, "it crashed or hung the appliance")
            os.truncate(path, 0)

    def run(self) -> None:
        if (record := self._model.record).failure:
            self._withdraw(record.model, record.failure)

    def _withdraw(self, model: str | None, reason: str) -> None:
        with self._db.read() as tx:
            if model is None or suggesting_sql.active_release(tx) != model:
                return
        with self._model.installed.change() as tx:
            suggesting_sql.withdraw(tx, model)
            if (accepted := ACCEPTED.get(tx)) and accepted.model == model:
                ACCEPTED.put(tx, replace(accepted, failure=reason))
            change = f"Took model {model} out of service, because {reason}."
            changes.log(tx, self._clock.now(), "Maitre", change)
        suggesting_sql.bundle_path(self._db, model).unlink(missing_ok=True)
        log.error("%s", change)
