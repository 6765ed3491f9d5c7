"""The `maitre-sim` command."""

import click

from firmware_sim.cli.devices import devices
from firmware_sim.cli.history import history
from firmware_sim.cli.stress import stress


@click.group(commands=[devices, history, stress])
def main() -> None:
    """Run simulated devices against an appliance, or invent a chain's orders."""
