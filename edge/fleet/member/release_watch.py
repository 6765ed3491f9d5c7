"""Goes back to the model before, when a release fails in service. This needs no broker."""

import logging

from msgspec.structs import replace

from edge.core.clock import Clock
from edge.db import changes
from edge.db.database import Db
from edge.fleet.member import crashes
from edge.fleet.member.membership import ACCEPTED
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.active_model import ActiveModel

log = logging.getLogger(__name__)


class ReleaseWatch:
    def __init__(self, db: Db, clock: Clock, model: ActiveModel) -> None:
        self._db, self._clock, self._model = db, clock, model

    def review_crash(self) -> None:
        """Before any model is loaded."""
        if stacks := crashes.last(self._db.folder):
            log.error("The last run crashed:\n%s", stacks)
            if crashes.was_in_the_model(stacks):
                active = next(iter(self._model.installed.current.values()), None)
                self._withdraw(active, "it crashed or hung the appliance")
            crashes.forget(self._db.folder)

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
            said = f"Took model {model} out of service, because {reason}."
            changes.log(tx, self._clock.now(), "Maitre", said)
        suggesting_sql.bundle_path(self._db, model).unlink(missing_ok=True)
        log.error("%s", said)
