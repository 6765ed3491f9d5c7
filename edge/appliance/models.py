"""Installing a bundle, and swapping it in while serving."""

import logging
from pathlib import Path

from edge.appliance.setup import LiveSetup
from edge.restaurant.menu import Menu
from edge.store import menus, models
from edge.store.database import Store
from edge.suggesting import self_test
from edge.suggesting.bundle import BadBundle, Bundle
from edge.suggesting.model import Model

MIN_MENU_SHARE = 0.5

log = logging.getLogger(__name__)


def install(store: Store, path: Path) -> Bundle:
    with store.read() as db:
        menu = menus.current(db)
    try:
        bundle = Bundle.read(path)
        _require_fit(bundle, menu)
        self_test.verify(bundle)
    except BadBundle as error:
        raise BadBundle(f"{path}: {error}") from None
    models.install(store, bundle.id, bundle.data)
    return bundle


def _require_fit(bundle: Bundle, menu: Menu) -> None:
    if not menu.items:
        raise BadBundle("there is no menu to suggest from; run `maitre menu import` first")
    known = len(menu.items.keys() & bundle.manifest.encoder.items)
    if known < MIN_MENU_SHARE * len(menu.items):
        raise BadBundle(
            f"it knows only {known} of this menu's {len(menu.items)} items, and must know "
            f"{MIN_MENU_SHARE:.0%}; run `maitre train` on this restaurant's orders"
        )


class ActiveModel:
    """The newest installed bundle that passes its self-test."""

    def __init__(self, store: Store, setup: LiveSetup) -> None:
        self.current: Model | None = None
        self.problem: str | None = None
        self._store, self._setup = store, setup
        self._installed: dict[int, str] = {}

    def catch_up(self) -> None:
        if (installed := self._setup.current.models) == self._installed:
            return
        problem = None
        for model in installed.values():
            try:
                self._activate(model)
                break
            except (BadBundle, OSError) as error:
                log.error("Model %s cannot serve: %s", model, error)
                problem = problem or f"model {model} cannot serve; install it again"
        self._installed, self.problem = installed, problem

    def _activate(self, model: str) -> None:
        if self.current is None or self.current.id != model:
            bundle = Bundle.read(models.path(self._store, model))
            self_test.verify(bundle)
            self.current = Model(bundle)
            log.info("Serving model %s", model)
