"""Options that several commands share."""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import click
from platformdirs import user_data_path

from edge.core.errors import MaitreError

Command = TypeVar("Command", bound=Callable[..., Any])

FOLDER = click.Path(file_okay=False, path_type=Path)
SECRET = click.File(encoding="utf-8-sig", errors="replace")  # never a value, which `ps` would show
FILE = click.Path(True, dir_okay=False, path_type=Path)


def _keep_spare_after(context: click.Context, _: click.Parameter, folder: Path) -> Path:
    """So that a repair cannot bring back a token that a command revoked while nothing served."""

    def written_at() -> list[int]:
        parts = (folder / "maitre.db", folder / "maitre.db-wal")
        return [part.stat().st_mtime_ns for part in parts if part.exists() and part.stat().st_size]

    def follow() -> None:
        with suppress(MaitreError, OSError):  # the command itself has been done
            if written_at() != before and (folder / "spare").is_dir():
                from edge.system.backup import tasks as backup_tasks

                backup_tasks.follow_once(folder)

    with suppress(OSError):
        before = written_at()
        context.call_on_close(follow)
    return folder


data = click.option(
    "--data",
    "folder",
    type=FOLDER,
    envvar="MAITRE_DATA",
    show_envvar=True,
    default=lambda: user_data_path("maitre"),
    callback=_keep_spare_after,
    help="The data folder. Default: ~/.local/share/maitre.",
)
existing_file = click.argument("file", type=FILE)
seed = click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
other_stores = click.option(
    "--with",
    "others",
    multiple=True,
    type=click.Path(True, file_okay=False, path_type=Path),
    help="Another store's data folder, to learn from too. Repeat for more.",
)


DAY = click.DateTime(["%Y-%m-%d"])


def account() -> str:
    """Who runs this command, for the log of changes."""
    try:
        name = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = f"user {os.getuid()}"
    return f"{name} (command line)"


def require_writable(path: Path | None, option: str) -> None:
    """Before long work, and not after it."""
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.ClickException(
            f"{option}: {path.parent} is not a folder that can be written to"
        )


@contextmanager
def extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f"in Maitre's checkout, run: pip install '.[{name}]'"
        raise click.ClickException(f"this command needs {error.name}; {remedy}") from None


def choice(name: str, kind: type[StrEnum], **settings: Any) -> Callable[[Command], Command]:
    """An option whose words are an enum's values."""
    return click.option(
        name,
        type=click.Choice([member.value for member in kind]),
        callback=lambda context, parameter, word: kind(word) if word else None,
        **settings,
    )
