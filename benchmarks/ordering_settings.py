"""How the menu policies learn under other settings and targets, and their learning curves."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from benchmarks.report import print_table
from benchmarks.scenarios import Scenario, lifts_of, shares
from edge.experiments.model.targets import Coefficient, Scope, Target
from firmware_sim.worlds.guests.habits import HABITS

WORLDS = [name for name in HABITS if name != "indifferent"]
MARKS = (50, 100, 200, 300, 500, 700, 1000, 3000)

CHOICE = Scenario(marks=MARKS[:-1])
BY_CATEGORY = replace(CHOICE, coefficient=Coefficient.SPEARMAN, scope=Scope.CATEGORY)
WITH_HISTORY = replace(CHOICE, history=True)
CURVES = CHOICE, WITH_HISTORY, BY_CATEGORY, replace(BY_CATEGORY, scope=Scope.SESSION)
VARIANTS = [
    ("Default", CHOICE),
    ("Till history", WITH_HISTORY),
    ("Best sellers first", replace(CHOICE, best_sellers_first=True)),
    ("Best sellers first, till history", replace(WITH_HISTORY, best_sellers_first=True)),
    ("Best sellers first", replace(BY_CATEGORY, best_sellers_first=True)),
    ("`max_move` 2", replace(CHOICE, max_move=2)),
    ("Tastes drift", replace(CHOICE, taste_half_life=2000, marks=MARKS)),
    *(
        (f"Target `{target}`", replace(policy, target=target, marks=marks))
        for target in (Target.MARGIN, Target.REVENUE_RATE, Target.DURATION, Target.FEEDBACK)
        for policy, marks in (
            (CHOICE, CHOICE.marks if target is Target.MARGIN else MARKS),
            (BY_CATEGORY, BY_CATEGORY.marks),
        )
    ),
]

Lifts = dict[Scenario, np.ndarray]


def _at(by_mark: np.ndarray, *marks: int) -> list[str]:
    places = map(MARKS.index, marks)
    return [f"{by_mark[place]:.0f}%" if place < len(by_mark) else "" for place in places]


def print_variants(lifts: Lifts) -> None:
    marks = (100, 300, 1000, 3000)

    def row(name: str, scenario: Scenario) -> list[str]:
        best = 100 * lifts[scenario][:, :, MARKS.index(1000), 1].mean()
        curve = shares(lifts[scenario]).mean(axis=(0, 1))
        return [name, scenario.policy, f"{best:+.1f}%", *_at(curve, *marks)]

    rows = [row(*variant) for variant in VARIANTS]
    print_table(["Setting", "Policy", "Best possible", *(f"At {mark:,}" for mark in marks)], rows)


def plot(lifts: Lifts, path: Path) -> None:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for world, axes in enumerate(figure.subplots(1, len(WORLDS), sharey=True)):
        for scenario in CURVES:
            found = shares(lifts[scenario][world])
            marks, name = MARKS[: found.shape[1]], scenario.policy.replace("`", "")
            label = f"{name}, till history" if scenario.history else name
            width = 1 if scenario.coefficient else 2
            (line,) = axes.plot(marks, found.mean(axis=0), label=label, linewidth=width)
            if scenario is CHOICE:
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
    scenarios = dict.fromkeys([*CURVES, *(scenario for _, scenario in VARIANTS)])
    lifts = {scenario: lifts_of(scenario, WORLDS, seeds) for scenario in scenarios}
    print_variants(lifts)
    if plot_path:
        plot(lifts, plot_path)


if __name__ == "__main__":
    main()
