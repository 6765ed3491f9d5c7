"""The `maitre` command. Failures become one line on stderr here, and nowhere else."""

import io
import pkgutil
import sys

import click

from edge import __version__
from edge.cli.messages import PHRASEBOOK
from edge.core.errors import MaitreError

# Each with its line in `--help`, which would be slow if it had to import them all.
_COMMANDS = {
    "alerts": ("alerts:alerts", "Be told of problems by webhook or email."),
    "backup": ("backups:backup", "Save everything into one file, also while serving."),
    "baskets": ("chain:baskets", "Turn a chain's orders into Parquet baskets, on Spark."),
    "certificate": ("system:certificate", "Make or renew this box's HTTPS certificate."),
    "demo": ("demo:demo", "Run an invented restaurant with simulated guests."),
    "device": ("devices:device", "Pair and revoke tablets, boards, tills and phones."),
    "diners": ("diners:diners", "Recommend restaurants to diners."),
    "doctor": ("system:doctor", "Examine the database, disk, power, clock, model and broker."),
    "evaluate": ("evaluate:evaluate", "Compare our model with the usual baselines."),
    "export": ("export:export", "Write the menu, the sales and what was shown as CSV files."),
    "fleet": ("fleet:fleet", "Send models and menus to a chain, and collect its sales."),
    "imports": ("importing:imports", "Imported orders, and those that are held back."),
    "init": ("restaurant:init", "Create the data folder."),
    "insights": ("importing:insights", "Load what `reviews` and `diners` found."),
    "jobs": ("jobs:group", "Imports, training and backups, running or done."),
    "measure": ("measure:measure", "Time each call on this machine."),
    "menu": ("menu:menu", "The menu."),
    "model": ("models:model", "The drive-thru model."),
    "orders": ("importing:orders", "The till's order history."),
    "recovery-key": ("backups:recovery_key", "Print the key that opens a backup's secrets."),
    "report": ("report:report", "Say whether the menus and the suggestions earn money."),
    "restore": ("backups:restore", "Verify a backup, then bring it back."),
    "reviews": ("reviews:reviews", "Learn what reviews say of restaurants and dishes."),
    "rules": ("rules:rules", "What may be offered, when, and where."),
    "self-test": ("self_test:self_test", "Try the running appliance as a device would."),
    "serve": ("serve:serve", "Serve the console, tablets and boards until stopped."),
    "sessions": ("importing:sessions", "The tablets' sessions."),
    "settings": ("restaurant:settings", "Show or set the restaurant's names and web clients."),
    "setup-code": ("serve:setup_code", "Print a one-time code that sets the owner's password."),
    "status": ("restaurant:status", "Show how much is stored, and which model is installed."),
    "till": ("till:till", "Read orders and the menu from Square or Toast."),
    "train": ("models:train", "Train a model on the stored orders."),
    "weather": ("importing:weather", "Past weather, for the model to learn from."),
}


class _LazyGroup(click.Group):
    """Imports only the command that runs, which spares a Pi time and memory."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"edge.cli.{_COMMANDS[cmd_name][0]}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in _COMMANDS.items()])


@click.group(
    cls=_LazyGroup,
    commands=list(map(click.Command, _COMMANDS)),  # only their names, for a mistyped one
    context_settings={"help_option_names": ["-h", "--help"]},
)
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
