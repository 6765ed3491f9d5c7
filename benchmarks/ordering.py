"""How much of the best possible gain each menu policy reaches, in simulated dining rooms."""

from collections.abc import Iterable, Sequence

import click
import numpy as np

from benchmarks.report import print_table
from benchmarks.scenarios import Scenario, lifts_of, shares
from benchmarks.worlds import apart, picked, world_options
from edge.experiments.model.targets import Coefficient, Scope
from firmware_sim.worlds import held_out, tuning
from firmware_sim.worlds.catalogue import GUESTS

POLICIES = ("choice", *(scope.value for scope in reversed(Scope)))


def with_gain(worlds: Iterable[str]) -> list[str]:
    return [world for world in worlds if GUESTS[world].has_gain]


def scenarios_of(policies: Sequence[str], coefficients: Sequence[str]) -> list[Scenario]:
    scopes = [Scope(policy) for policy in policies if policy != "choice"]
    correlations = [Scenario(Coefficient(one), scope) for scope in scopes for one in coefficients]
    return [Scenario()] * ("choice" in policies) + correlations


def print_shares(worlds: Sequence[str], lifts: dict[Scenario, np.ndarray]) -> None:
    def row(name: str, some: Sequence[str]) -> list[str]:
        found = [by_world[list(map(worlds.index, some))] for by_world in lifts.values()]
        return [name, f"{found[0][:, :, -1, 1].mean():.1%}", *map(cell, found)]

    def cell(found: np.ndarray) -> str:
        early, late = shares(found).mean(axis=0).T
        error = f" ±{late.std(ddof=1) / np.sqrt(len(late)):.0f}" if len(late) > 1 else ""
        return f"{early.mean():.0f}% / {late.mean():.0f}%{error}"

    groups = {
        "Mean, where guests may skip": [w for w in worlds if GUESTS[w].may_skip],
        "Mean, where they do not": [w for w in worlds if not GUESTS[w].may_skip],
    }
    rows = [row(f"`{world}`", [world]) for world in worlds]
    rows += [row(f"**{name}**", some) for name, some in groups.items() if len(some) > 1]
    print_table(["Guests", "Best possible lift", *(scenario.policy for scenario in lifts)], rows)


@click.command()
@world_options(with_gain(GUESTS))
@click.option(
    "--policy",
    "policies",
    type=click.Choice(POLICIES),
    multiple=True,
    default=POLICIES,
    help="A scope stands for `correlation` with that scope.",
)
@click.option(
    "--coefficient",
    "coefficients",
    type=click.Choice([one.value for one in Coefficient]),
    multiple=True,
    default=[Coefficient.SPEARMAN.value],
)
def main(
    worlds: Sequence[str],
    sets: Sequence[str],
    seeds: int,
    processes: int | None,
    policies: Sequence[str],
    coefficients: Sequence[str],
) -> None:
    """Each cell is the share at 300 sessions, then at 1,000 with its standard error in points."""
    scenarios = scenarios_of(policies, coefficients)
    for title, some in apart(
        picked(worlds, sets, with_gain(tuning.GUESTS), with_gain(held_out.GUESTS))
    ):
        lifts = {scenario: lifts_of(scenario, some, seeds, processes) for scenario in scenarios}
        print(f"\n{title}: simulated, {seeds} seeds")
        print_shares(some, lifts)


if __name__ == "__main__":
    main()
