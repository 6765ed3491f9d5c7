"""The `maitre` command. Failures become one line on stderr here, and nowhere else."""

import sys

import click

from edge import __version__
from edge.cli import (
    demo,
    devices,
    evaluate,
    export,
    fleet,
    importing,
    menu,
    models,
    report,
    restaurant,
    rules,
    serve,
)
from edge.errors import MaitreError


@click.group(
    commands=[
        restaurant.init,
        restaurant.settings,
        restaurant.status,
        report.report,
        menu.menu,
        importing.orders,
        importing.sessions,
        importing.weather,
        export.export,
        rules.rules,
        devices.device,
        models.train,
        evaluate.evaluate,
        models.model,
        fleet.fleet,
        serve.serve,
        serve.setup_code,
        demo.demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="maitre")
def maitre() -> None:
    """Order dishes on a restaurant's tablets, and suggest items at its drive-thru."""


def main() -> None:
    try:
        maitre(prog_name="maitre")
    except MaitreError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}"
        )
