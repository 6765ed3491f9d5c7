"""Choosing simulated worlds on the command line. Held-out ones run only when asked for."""

from collections.abc import Callable, Iterator, Sequence

import click

from firmware_sim.worlds.catalogue import is_held_out


def world_options(names: Sequence[str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    options = (
        click.option("--world", "worlds", type=click.Choice(names), multiple=True, metavar="NAME"),
        click.option("--set", "sets", type=click.Choice(["tuning", "held-out"]), multiple=True),
        click.option("--seeds", type=click.IntRange(1), default=10),
        click.option("--processes", type=click.IntRange(1), help="Default: one for each core."),
    )

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def picked(
    worlds: Sequence[str], sets: Sequence[str], tuning: list[str], held_out: list[str]
) -> list[str]:
    """With nothing named, the tuning worlds."""
    named = [*worlds, *tuning * ("tuning" in sets), *held_out * ("held-out" in sets)]
    return list(dict.fromkeys(named or tuning))


def apart(worlds: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    for title, held_out in (("Tuning worlds", False), ("Held-out worlds", True)):
        if some := [world for world in worlds if is_held_out(world) == held_out]:
            yield title, some
