"""How much of the best possible gain each policy reaches, in simulated dining rooms."""

import random
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from benchmarks import dining_room
from benchmarks.dining_room import ChoicePolicy, CorrelationPolicy, DiningRoom, Policy
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from edge.experiments.model.targets import Coefficient, Target
from edge.menu.model.menu import Menu
from edge.sequencing.model.choice.appeal import Prior
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World

WORLDS = [name for name in HABITS if name != "indifferent"]
MARKS = (50, 100, 200, 300, 500, 700, 1000, 3000)
LATEST = 50  # the figure at a mark is for the sessions leading up to it
TILL_ORDERS = 3_000


@dataclass(frozen=True)
class Scenario:
    coefficient: Coefficient | None = None  # None is the `choice` policy
    target: Target = Target.TAB_VALUE
    sessions: int = 1000
    history: bool = False
    best_sellers_first: bool = False
    max_move: int | None = None
    taste_half_life: float = np.inf

    @property
    def policy(self) -> str:
        return f"`correlation`, {self.coefficient}" if self.coefficient else "`choice`"


CHOICE, SPEARMAN = Scenario(), Scenario(Coefficient.SPEARMAN)
HEADLINE = [Scenario(coefficient) for coefficient in (None, *Coefficient)]
WITH_HISTORY = replace(CHOICE, history=True)
VARIANTS = [
    ("Till history", WITH_HISTORY),
    ("Best sellers first", replace(CHOICE, best_sellers_first=True)),
    ("Best sellers first, till history", replace(WITH_HISTORY, best_sellers_first=True)),
    ("Best sellers first", replace(SPEARMAN, best_sellers_first=True)),
    ("`max_move` 2", replace(CHOICE, max_move=2)),
    ("Tastes drift", replace(CHOICE, taste_half_life=2000, sessions=3000)),
    *(
        (f"Target `{target}`", replace(policy, target=target, sessions=sessions))
        for target in (Target.MARGIN, Target.REVENUE_RATE, Target.DURATION, Target.FEEDBACK)
        for policy, sessions in (
            (CHOICE, 1000 if target is Target.MARGIN else 3000),
            (SPEARMAN, 1000),
        )
    ),
]

# For each scenario: (worlds, seeds, marks, 2), the lift reached and the best possible.
Lifts = dict[Scenario, np.ndarray]


def run(job: tuple[Scenario, str, int]) -> list[tuple[float, float]]:
    scenario, habit, seed = job
    world = World(HABITS[habit], seed, scenario.taste_half_life)
    menu, dice = dining_room.invented_menu(seed), random.Random(seed)
    if scenario.best_sellers_first:
        menu = dining_room.best_sellers_first(menu, world)
    room, lifts = DiningRoom(world, menu, _policy(scenario, world, menu, seed), dice), []
    for mark in (mark for mark in MARKS if mark <= scenario.sessions):
        room.run_until(mark)
        lifts.append(room.gain(scenario.target, LATEST))
    return lifts


def _policy(scenario: Scenario, world: World, menu: Menu, seed: int) -> Policy:
    if scenario.coefficient:
        return CorrelationPolicy(menu, scenario.target, seed, scenario.coefficient)
    prior = None
    if scenario.history:
        baskets = dining_room.till_history(world, menu, TILL_ORDERS, random.Random(f"{seed} till"))
        sales = [menu.listings_of[item][0] for basket in baskets for item in dict.fromkeys(basket)]
        prior = Prior.from_till(menu.category_numbers, np.array(sales))
    return ChoicePolicy(menu, scenario.target, seed, prior, scenario.max_move)


def shares(lifts: np.ndarray) -> np.ndarray:
    """In percent of the best possible gain."""
    return 100 * lifts[..., 0] / lifts[..., 1]


def _at(by_mark: np.ndarray, *marks: int) -> list[str]:
    places = map(MARKS.index, marks)
    return [f"{by_mark[place]:.0f}%" if place < len(by_mark) else "" for place in places]


def print_headline(lifts: Lifts) -> None:
    def row(name: str, worlds: slice) -> list[str]:
        best = 100 * lifts[HEADLINE[0]][worlds, :, MARKS.index(1000), 1].mean()
        curves = (shares(lifts[scenario][worlds]).mean(axis=(0, 1)) for scenario in HEADLINE)
        return [name, f"{best:.1f}%", *(" / ".join(_at(curve, 300, 1000)) for curve in curves)]

    rows = [row(f"`{name}`", slice(n, n + 1)) for n, name in enumerate(WORLDS)]
    headings = ["Guests", "Best possible lift", *(scenario.policy for scenario in HEADLINE)]
    print_table(headings, [*rows, row("**Mean**", slice(None))])
    by_seed = shares(lifts[HEADLINE[0]]).mean(axis=0)
    errors = by_seed.std(axis=0, ddof=1) / np.sqrt(len(by_seed))
    at_300, at_1000 = (errors[MARKS.index(mark)] for mark in (300, 1000))
    print(f"\nStandard errors of the `choice` mean: {at_300:.1f} and {at_1000:.1f} points.")


def print_variants(lifts: Lifts) -> None:
    marks = (100, 300, 1000, 3000)

    def row(name: str, scenario: Scenario) -> list[str]:
        best = 100 * lifts[scenario][:, :, MARKS.index(1000), 1].mean()
        curve = shares(lifts[scenario]).mean(axis=(0, 1))
        return [name, scenario.policy, f"{best:+.1f}%", *_at(curve, *marks)]

    rows = [row(*variant) for variant in (("As above", HEADLINE[0]), *VARIANTS)]
    print_table(["Setting", "Policy", "Best possible", *(f"At {mark:,}" for mark in marks)], rows)


def plot(lifts: Lifts, path: Path) -> None:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for world, axes in enumerate(figure.subplots(1, len(WORLDS), sharey=True)):
        for scenario in (HEADLINE[0], WITH_HISTORY, *HEADLINE[1:]):
            found = shares(lifts[scenario][world])
            marks, name = MARKS[: found.shape[1]], scenario.policy.replace("`", "")
            label = f"{name}, till history" if scenario.history else name
            width = 1 if scenario.coefficient else 2
            (line,) = axes.plot(marks, found.mean(axis=0), label=label, linewidth=width)
            if scenario is HEADLINE[0]:
                ends = found.min(axis=0), found.max(axis=0)
                axes.fill_between(marks, *ends, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(title=WORLDS[world], xscale="log", xlabel="Simulated sessions", ylim=(-30, 100))
        axes.set_xticks([100, 300, 1000], ["100", "300", "1,000"])
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Share of the best possible gain (%)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=100)


@click.command()
@click.option("--seeds", type=click.IntRange(2), default=10)
@click.option("--plot", "plot_path", type=click.Path(dir_okay=False, path_type=Path))
def main(seeds: int, plot_path: Path | None) -> None:
    lifts: Lifts = {}
    for scenario in (*HEADLINE, *(scenario for _, scenario in VARIANTS)):
        found = in_parallel(run, product([scenario], WORLDS, range(seeds)))
        lifts[scenario] = np.reshape(found, (len(WORLDS), seeds, -1, 2))
    print_headline(lifts)
    print_variants(lifts)
    if plot_path:
        plot(lifts, plot_path)


if __name__ == "__main__":
    main()
