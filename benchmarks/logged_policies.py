"""Whether the interval of `maitre evaluate --policy` covers what the policy truly earns."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from statistics import fmean
from typing import NamedTuple

import click

from benchmarks.drive_thru import past
from benchmarks.drive_thru.restaurant import Restaurant, opened
from benchmarks.drive_thru.run import serve_car
from benchmarks.menus import menu_of
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from benchmarks.worlds import apart, picked, world_options
from edge.core.errors import BadInput
from edge.experiments.model.arms import BoardArm, RankBy
from edge.experiments.model.intervals import Range
from edge.suggesting.evaluating import Log, Policy
from edge.suggesting.model.off_policy.estimate import Estimate
from edge.suggesting.service import Ask
from firmware_sim.worlds import held_out, tuning
from firmware_sim.worlds.catalogue import DRIVERS, seeds_of
from firmware_sim.worlds.drivers.stock import Offer
from firmware_sim.worlds.drivers.traffic import Car, Traffic

POLICIES = {
    "`model`": Policy(BoardArm.MODEL),
    "`counts`, by revenue": Policy(BoardArm.COUNTS, RankBy.REVENUE),
}
LOGGED = "`uplift`"
EARLIER_ORDERS, CARS_A_BATCH = 1_000, 500
CARS_A_TWIN = 25  # one in this many has a twin that meets each other policy, unlogged


class Job(NamedTuple):
    world: str
    seed: int
    cars: int


class Result(NamedTuple):
    truths: dict[str, float]
    estimates: dict[str, Estimate]  # a policy that was refused has none


def run(job: Job) -> Result:
    world, gains = DRIVERS[job.world], defaultdict[str, list[float]](list)
    traffic = world.traffic(job.seed)
    with opened(menu_of(world.menu), "uplift", past.OPENING, job.seed) as restaurant:
        restaurant.store(past.earlier_sales(job.world)[-EARLIER_ORDERS:])
        for first in range(0, job.cars, CARS_A_BATCH):
            restaurant.catch_up()
            cars = range(first, min(first + CARS_A_BATCH, job.cars))
            sales, earned = zip(
                *(serve_car(restaurant, traffic, n, job.seed) for n in cars), strict=True
            )
            gains[LOGGED] += (gain for gain in earned if not math.isnan(gain))
            for name, policy in POLICIES.items():
                gains[name] += (_twin(restaurant, traffic, policy, n) for n in cars[::CARS_A_TWIN])
            restaurant.store(sales)
        restaurant.catch_up()
        log, estimates = Log.read(restaurant.appliance.db), {}
    for name, policy in POLICIES.items():
        with suppress(BadInput):
            estimates[name] = log.estimate(policy)
    return Result({name: fmean(earned) for name, earned in gains.items()}, estimates)


def _twin(restaurant: Restaurant, traffic: Traffic, policy: Policy, number: int) -> float:
    """What the policy, as the appliance would serve it just now, adds to this car's spend."""
    at, meal = past.arrival(number)
    question = restaurant.appliance.suggester.question(Ask(None, (), at))
    ranker = question.ranker._replace(rank_by=policy.rank_by)

    def board(car: Car) -> list[Offer]:
        return list(map(Offer, ranker.pick(policy.arm, car.basket, question.context).items))

    return sum(stop.gain for stop in traffic.visit(board, meal, random.Random(f"twin {number}")))


def _row(name: str, runs: int, found: Sequence[tuple[Range, float]]) -> list[str]:
    """A refusal counts as a run that is not covered."""
    covered = sum(figure.low <= truth <= figure.high for figure, truth in found)
    signed = sum(figure.low > 0 or figure.high < 0 for figure, _ in found)
    means = (
        f"{fmean([truth for _, truth in found] or [0]):z.0f}",
        f"{fmean([figure.estimate - truth for figure, truth in found] or [0]):+z.0f}",
        f"±{fmean([figure.high - figure.estimate for figure, _ in found] or [0]):.0f}",
    )
    return [name, f"{covered} of {runs}", *means, str(signed), str(runs - len(found))]


def print_results(results: Sequence[Result]) -> None:
    rows, runs = [], len(results)
    for name in POLICIES:
        made = [(estimates[name], truths) for truths, estimates in results if name in estimates]
        rows.append(_row(name, runs, [(e.policy, truths[name]) for e, truths in made]))
        behind = [(e.difference, truths[name] - truths[LOGGED]) for e, truths in made]
        rows.append(_row(f"The same, less {LOGGED}", runs, behind))
    first = [(next(iter(made.values())), truths[LOGGED]) for truths, made in results if made]
    rows.append(_row(LOGGED, runs, [(e.logged, truth) for e, truth in first]))
    whole = [(e.logged_by_whole_orders, truth) for e, truth in first]
    rows.append(_row(f"{LOGGED}, by whole orders", runs, whole))
    headings = "Covered", "Truth", "Mean error", "Interval", "Runs that exclude 0", "Refused"
    print_table(["Pence a car", *headings], rows)


@click.command()
@world_options(list(DRIVERS))
@click.option("--cars", type=click.IntRange(1_000), default=5_000)
def main(
    worlds: Sequence[str], sets: Sequence[str], seeds: int, processes: int | None, cars: int
) -> None:
    """Each seed is one run, and the worlds take turns."""
    worlds = picked(worlds, sets, list(tuning.DRIVERS), list(held_out.DRIVERS))
    for title, some in apart(worlds):
        jobs = [
            Job(world, seed, cars) for world, seed in zip(cycle(some), seeds_of(some[0], seeds))
        ]
        print(f"\n{title}: simulated, {cars:,} cars, {seeds} seeds")
        print_results(in_parallel(run, jobs, processes))


if __name__ == "__main__":
    main()
