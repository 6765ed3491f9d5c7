from collections.abc import Sequence
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks.drive_thru.run import Earned, Job, run, train
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from benchmarks.worlds import apart, picked, world_options
from firmware_sim.worlds import held_out, tuning
from firmware_sim.worlds.catalogue import DRIVERS, seeds_of

ARMS = ("uplift", "model", "counts")
RESTAURANTS = {"trained": "with earlier orders and a model", "new": "new, with no model"}

# For each world and arm, the fields have a value for each seed.
Results = dict[tuple[str, str], Earned]


def print_shares(worlds: Sequence[str], arms: Sequence[str], results: Results) -> None:
    def row(name: str, worlds: Sequence[str]) -> list[str]:
        by_arm = [Earned(*np.stack([results[w, arm] for w in worlds], axis=1)) for arm in arms]
        return [name, f"{np.mean(by_arm[0].best / by_arm[0].plain_spend):.1%}", *map(cell, by_arm)]

    def cell(earned: Earned) -> str:
        ends = (earned.at_the_end / earned.best).mean(axis=0)
        error = f" ±{100 * ends.std(ddof=1) / len(ends) ** 0.5:.0f}" if len(ends) > 1 else ""
        return f"{ends.mean():.0%}{error} / {np.mean(earned.throughout / earned.best):.0%}"

    if responding := [world for world in worlds if DRIVERS[world].responds]:
        rows = [*(row(f"`{world}`", [world]) for world in responding), row("**Mean**", responding)]
        print_table(["Drivers", "Best possible extra", *(f"`{arm}`" for arm in arms)], rows)
    for world in (world for world in worlds if world not in responding):
        lifts = ((a, results[world, a].throughout / results[world, a].plain_spend) for a in arms)
        print(
            f"\n`{world}`, against `none`:", ", ".join(f"`{a}` {x.mean():+.1%}" for a, x in lifts)
        )


@click.command()
@world_options(list(DRIVERS))
@click.option("--arm", "arms", type=click.Choice([*ARMS, "popular"]), multiple=True, default=ARMS)
@click.option(
    "--restaurant",
    "kinds",
    type=click.Choice(list(RESTAURANTS)),
    multiple=True,
    default=list(RESTAURANTS),
)
@click.option("--cars", type=click.IntRange(100), default=5_000)
@click.option(
    "--other-cars", type=click.IntRange(100), default=1_000, help="Where no response is learned."
)
@click.option(
    "--cache", type=click.Path(file_okay=False, path_type=Path), default="build/drive-thru"
)
def main(
    worlds: Sequence[str],
    sets: Sequence[str],
    seeds: int,
    processes: int | None,
    arms: Sequence[str],
    kinds: Sequence[str],
    cars: int,
    other_cars: int,
    cache: Path,
) -> None:
    """Each cell is the share of the best possible extra spend: over the last fifth of the cars,
    with its standard error in points, and then over all of them."""

    def cars_of(world: str, arm: str) -> int:
        return cars if arm == "uplift" and DRIVERS[world].responds else min(cars, other_cars)

    worlds = picked(worlds, sets, list(tuning.DRIVERS), list(held_out.DRIVERS))
    if "trained" in kinds:
        in_parallel(train, product(worlds, [cache]), processes)
    for (title, some), kind in product(apart(worlds), kinds):
        cells = [(world, arm) for arm in arms for world in some]
        jobs = [
            Job(w, kind == "new", arm, seed, cars_of(w, arm), cache)
            for w, arm in cells
            for seed in seeds_of(w, seeds)
        ]
        found = np.reshape(in_parallel(run, jobs, processes), (len(cells), seeds, -1))
        print(f"\n{title}, {RESTAURANTS[kind]}: simulated, {seeds} seeds")
        print_shares(some, arms, {cell: Earned(*f.T) for cell, f in zip(cells, found, strict=True)})


if __name__ == "__main__":
    main()
