"""Each call's latency over the run, and its percentiles."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from firmware_sim.stress.log import Log

_MOST_DOTS = 20_000  # for each call


def draw(log: Log, title: str, path: Path) -> None:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    over_time, tail = figure.subplots(1, 2, width_ratios=(2, 1), sharey=True)
    for call in sorted(log.calls, key=lambda call: -len(log.samples(call))):
        if not len(samples := log.samples(call)):
            continue
        ranked = samples[samples[:, 1].argsort()]
        # Thinned, but never of its slowest.
        shown = np.concatenate([ranked[:: len(ranked) // _MOST_DOTS + 1], ranked[-1000:]])
        over_time.plot(*shown.T, ".", markersize=3, label=call)
        tail.plot(len(ranked) / np.arange(len(ranked), 0, -1), ranked[:, 1])
    if log.error_times:
        edge = over_time.get_xaxis_transform()
        over_time.plot(
            log.error_times, [0.98] * log.error_count, "kx", transform=edge, label="error"
        )
    over_time.set(xlabel="Seconds", ylabel="Latency, ms", yscale="log")
    tail.set(xlabel="Percentile", xscale="log")
    tail.set_xticks([2, 10, 100, 1000], ["50", "90", "99", "99.9"])
    figure.suptitle(title, parse_math=False)
    figure.legend(loc="outside lower center", ncols=7, markerscale=3, frameon=False)
    figure.savefig(path, dpi=110)
