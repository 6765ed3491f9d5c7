"""Goes back to the model before, when a release fails in service. This needs no broker."""

import logging

from msgspec.structs import replace

from edge.db import changes
from edge.db.database import Db
from edge.fleet.member import crashes
from edge.fleet.member.membership import ACCEPTED
from edge.runtime.snapshots import LiveSetup
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.active_model import ActiveModel

log = logging.getLogger(__name__)


class ReleaseWatch:
    def __init__(self, store: Db, setup: LiveSetup, model: ActiveModel) -> None:
        self._store, self._setup, self._model = store, setup, model

    def review_crash(self) -> None:
        """Before any model is loaded."""
        if stacks := crashes.last(self._store.folder):
            log.error("The last run crashed:\n%s", stacks)
            if crashes.was_in_the_model(stacks):
                self._withdraw(self._setup.current.active_model, "it crashed or hung the appliance")
            crashes.forget(self._store.folder)

    def catch_up(self) -> None:
        if (record := self._model.record).failure:
            self._withdraw(record.model, record.failure)

    def _withdraw(self, model: str | None, reason: str) -> None:
        with self._store.read() as db:
            if model is None or suggesting_sql.active_release(db) != model:
                return
        with self._setup.change() as db:
            suggesting_sql.withdraw(db, model)
            if (accepted := ACCEPTED.get(db)) and accepted.model == model:
                ACCEPTED.put(db, replace(accepted, failure=reason))
            said = f"Took model {model} out of service, because {reason}."
            changes.log(db, self._setup.current.clock.now(), "Maitre", said)
        suggesting_sql.bundle_path(self._store, model).unlink(missing_ok=True)
        log.error("%s", said)
