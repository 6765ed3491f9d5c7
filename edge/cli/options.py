"""Options that several commands share."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import click
from platformdirs import user_data_path

Command = TypeVar("Command", bound=Callable[..., Any])

data = click.option(
    "--data",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="MAITRE_DATA",
    show_envvar=True,
    default=lambda: user_data_path("maitre"),
    help="The data folder. Default: ~/.local/share/maitre.",
)
existing_file = click.argument("file", type=click.Path(True, dir_okay=False, path_type=Path))


def _known_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "text".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a known text encoding") from None
    return name


encoding = click.option(
    "--encoding", default="utf-8", callback=_known_encoding, help="Default: utf-8."
)


def choice(name: str, kind: type[StrEnum], **settings: Any) -> Callable[[Command], Command]:
    """An option whose words are an enum's values."""
    return click.option(
        name,
        type=click.Choice([member.value for member in kind]),
        callback=lambda context, parameter, word: kind(word) if word else None,
        **settings,
    )
