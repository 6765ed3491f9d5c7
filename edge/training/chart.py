"""A comparison as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from edge.training.comparison import ALONE, SERVED, Results


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    rows = results.models[::-1]
    colours = ["tab:blue" if row.name in (ALONE, SERVED) else "darkgrey" for row in rows]
    measures = {"Top-1": [row.top1 for row in rows], "Top-3": [row.top3 for row in rows]}
    for axes, (title, ranges) in zip(
        figure.subplots(1, 2, sharey=True), measures.items(), strict=True
    ):
        errors = [[r.estimate - r.low for r in ranges], [r.high - r.estimate for r in ranges]]
        estimates = [found.estimate for found in ranges]
        bars = axes.barh([row.name for row in rows], estimates, xerr=errors, color=colours)
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set(xlabel=f"{title} accuracy (%), with 95% intervals", xmargin=0.15)
    figure.suptitle(f"The next item, in {results.questions:,} questions from the newest orders")
    figure.savefig(path, dpi=100)
