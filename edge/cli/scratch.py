"""The sample restaurant in a scratch folder, for commands that must leave the real one alone."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from edge import sample
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.cli.launch import Serving, serving
from edge.core.settings import Settings
from edge.db import files
from edge.db.database import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.importing.menu.service import import_menu
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from firmware_sim.link import Link

PATIENCE_S = 60  # a Pi that has just booted is slow


class Scratch(NamedTuple):
    server: Serving
    link: Link


@contextmanager
def restaurant(parent: Path, menu: Path = sample.MENU) -> Iterator[Scratch]:
    """Served by real gunicorn. Every car gets the sample's model."""
    with files.scratch(parent) as folder:
        first_run.create(folder, Settings.new(sample.CURRENCY, sample.TIMEZONE))
        with Db(folder) as db:
            import_menu(db, menu, who="test")
            bundle = Bundle.read(sample.BUNDLE)
            suggesting_sql.install(db, bundle.id, bundle.data)
            with db.write() as tx:
                experiments_sql.start(tx, BoardExperiment(BoardShares(model=1)))
                token = access_sql.pair_device(tx, "test", Role.MANAGER)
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
