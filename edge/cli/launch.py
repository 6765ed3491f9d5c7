"""Running `maitre serve` as a child process."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import click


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
