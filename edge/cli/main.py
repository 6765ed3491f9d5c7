"""The `maitre` command. Failures become one line on stderr here, and nowhere else."""

import io
import pkgutil
import sys

import click

from edge import __version__
from edge.cli.messages import PHRASEBOOK
from edge.core.errors import MaitreError

_COMMANDS = {
    "alerts": "alerts:alerts",
    "backup": "backups:backup",
    "baskets": "chain:baskets",
    "certificate": "system:certificate",
    "demo": "demo:demo",
    "device": "devices:device",
    "diners": "diners:diners",
    "doctor": "system:doctor",
    "evaluate": "evaluate:evaluate",
    "export": "export:export",
    "fleet": "fleet:fleet",
    "imports": "importing:imports",
    "init": "restaurant:init",
    "insights": "importing:insights",
    "jobs": "jobs:group",
    "measure": "measure:measure",
    "menu": "menu:menu",
    "model": "models:model",
    "orders": "importing:orders",
    "recovery-key": "backups:recovery_key",
    "report": "report:report",
    "restore": "backups:restore",
    "reviews": "reviews:reviews",
    "rules": "rules:rules",
    "self-test": "self_test:self_test",
    "serve": "serve:serve",
    "sessions": "importing:sessions",
    "settings": "restaurant:settings",
    "setup-code": "serve:setup_code",
    "status": "restaurant:status",
    "till": "till:till",
    "train": "models:train",
    "weather": "importing:weather",
}


class _LazyGroup(click.Group):
    """Imports only the command that runs, which spares a Pi time and memory."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A mistyped name loads them all, so that click can suggest the right one.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(pkgutil.resolve_name(f"edge.cli.{_COMMANDS[name]}"))
        return super().get_command(ctx, cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="maitre")
def maitre() -> None:
    """Order dishes on a restaurant's tablets, and suggest items at its drive-thru."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack a dish's letters
    try:
        maitre(prog_name="maitre")
    except MaitreError as error:
        sys.exit(f"Error: {error.worded(PHRASEBOOK)}")
    except OSError as error:
        sys.exit(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}"
        )
