"""Running `maitre serve` as a child process, on a data folder or on a scratch restaurant."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import click

from edge import sample
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.core.settings import Settings
from edge.db import Db, files
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, BoardShares
from edge.importing.menu.service import import_menu
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from firmware_sim.link import Link

PATIENCE_S = 60  # a Pi that has just booted is slow


class Serving(NamedTuple):
    url: str
    pid: int  # also its process group


@contextmanager
def serving(
    folder: Path, bind: str = "127.0.0.1:0", log: IO[str] | None = None, *options: str
) -> Iterator[Serving]:
    """The port is open at once; the first request waits there until the appliance has loaded."""
    command = [sys.executable, "-P", "-m", "edge", "serve", "--bind", bind, "--data", str(folder)]
    with subprocess.Popen(
        [*command, *options], stdout=subprocess.PIPE, stderr=log, text=True, process_group=0
    ) as server:
        try:
            if not (server.stdout and (announced := server.stdout.readline())):
                raise click.ClickException("the appliance did not start")
            yield Serving(announced.split()[-1], server.pid)
        finally:
            server.terminate()
            server.wait()  # after Ctrl-C, leaving the block would not


class Scratch(NamedTuple):
    server: Serving
    link: Link


@contextmanager
def scratch_restaurant(parent: Path, menu: Path = sample.MENU) -> Iterator[Scratch]:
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
