"""Swapping the installed model in while serving."""

import logging
from time import monotonic

from edge.appliance.backups import recovery
from edge.appliance.setup import LiveSetup
from edge.appliance.track_record import TrackRecord
from edge.restaurant.menu import Menu
from edge.store import models
from edge.store.database import Store
from edge.suggesting import self_test
from edge.suggesting.bundle import BadBundle, Bundle
from edge.suggesting.encoder import Encoder
from edge.suggesting.model import Model

MIN_MENU_SHARE = 0.5
RETRY_S = 300  # a self-test may fail only because the Pi was busy booting

log = logging.getLogger(__name__)


def misfit(encoder: Encoder, menu: Menu) -> str | None:
    if not menu.items:
        return "has no menu to suggest from; run `maitre menu import` first"
    known = len(menu.items.keys() & encoder.items)
    if known < MIN_MENU_SHARE * len(menu.items):
        return (
            f"knows only {known} of this menu's {len(menu.items)} items, and must know "
            f"{MIN_MENU_SHARE:.0%}; run `maitre train` on this restaurant's orders"
        )
    return None


def vet(bundle: Bundle, menu: Menu) -> None:
    if reason := misfit(bundle.manifest.encoder, menu):
        raise BadBundle(f"it {reason}")
    self_test.verify(bundle)


class ActiveModel:
    """The newest installed bundle that passes its self-test."""

    def __init__(self, store: Store, setup: LiveSetup) -> None:
        self.current: Model | None = None
        self.record = TrackRecord(None)
        self._store, self._setup = store, setup
        self._installed: dict[int, str] = {}
        self.unloadable: str | None = None
        self._retry_at = 0.0

    @property
    def fault(self) -> str | None:
        return self.unloadable and f"model {self.unloadable} cannot serve; install it again"

    @property
    def misfit(self) -> str | None:
        model = self.current
        if model and misfit(model.encoder, self._setup.current.menu):
            return f"model {model.id} knows too little of today's menu; train a new one"
        return None

    def catch_up(self) -> None:
        installed = self._setup.current.models
        if installed == self._installed and not (self.unloadable and monotonic() > self._retry_at):
            return
        failed = None
        for model in installed.values():
            try:
                self._activate(model)
                break
            except (BadBundle, OSError) as error:
                log.error("Model %s cannot serve: %s", model, error)
                failed = failed or model
        if self.current and self.current.id not in installed.values():  # it was withdrawn
            self.current, self.record = None, TrackRecord(None)
        self._installed, self.unloadable, self._retry_at = installed, failed, monotonic() + RETRY_S

    def _activate(self, model: str) -> None:
        if self.current is None or self.current.id != model:
            recovery.mend_model(path := models.path(self._store, model))
            bundle = Bundle.read(path)
            self_test.verify(bundle)
            self.current, self.record = Model(bundle), TrackRecord(model)
            log.info("Serving model %s", model)
