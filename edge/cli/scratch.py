"""The sample restaurant in a scratch folder, for commands that must leave the real one alone."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from edge import sample
from edge.appliance.importing.menu import import_menu
from edge.cli.launch import Serving, serving
from edge.experiments.arms import BoardExperiment, BoardShares
from edge.restaurant.devices import Role
from edge.restaurant.settings import Settings
from edge.store import creation, devices, files, models, periods
from edge.store.database import Store
from edge.suggesting.bundle import Bundle
from firmware_sim.link import Link

PATIENCE_S = 60  # a Pi that has just booted is slow


class Scratch(NamedTuple):
    server: Serving
    link: Link


@contextmanager
def restaurant(parent: Path, menu: Path = sample.MENU) -> Iterator[Scratch]:
    """Served by real gunicorn. Every car gets the sample's model."""
    with files.scratch(parent) as folder:
        creation.create(folder, Settings.new(sample.CURRENCY, sample.TIMEZONE))
        with Store(folder) as store:
            import_menu(store, menu, who="test")
            bundle = Bundle.read(sample.BUNDLE)
            models.install(store, bundle.id, bundle.data)
            with store.write() as db:
                periods.start(db, BoardExperiment(BoardShares(model=1)))
                token = devices.pair(db, "test", Role.MANAGER)
        with (
            _shown_on_failure(folder / "log") as log,
            serving(folder, "127.0.0.1:0", log, "--device-rate=0") as server,
            closing(Link(server.url, token, timeout_s=PATIENCE_S)) as link,
        ):
            yield Scratch(server, link)


@contextmanager
def _shown_on_failure(path: Path) -> Iterator[IO[str]]:
    with path.open("w") as log:
        try:
            yield log
        except Exception:
            sys.stderr.write(path.read_text())
            raise
