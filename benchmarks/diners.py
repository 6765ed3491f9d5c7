"""Diner recommendations on the public New York and Mexico files, and on a large invented log.

`default` and `text` score the commands from outside, with a split of their own making, as a check
on `maitre diners evaluate`.
"""

import csv
import hashlib
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.machine import cost_of
from benchmarks.report import print_table

MAITRE = sys.executable, "-m", "edge"
NEW_YORK, TAGS = "visits/new-york-visits.csv", "visits/new-york-tags.csv"
TOP, SPLITS = 6, 5

Hidden = dict[str, set[str]]  # for each diner, restaurants


def hidden_in(log: Path, split: int) -> Hidden:
    visited = defaultdict(set)
    with log.open(newline="") as file:
        for row in csv.DictReader(file):
            visited[row["diner"]].add(row["restaurant"])

    def fifth(diner: str, places: set[str]) -> set[str]:
        digests = {hashlib.sha256(f"{split}|{diner}|{p}".encode()).digest(): p for p in places}
        return {digests[digest] for digest in sorted(digests)[: len(places) // 5]}

    return {diner: fifth(diner, places) for diner, places in visited.items() if len(places) >= 5}


def without(hidden: Hidden, source: Path, target: Path) -> Path:
    with source.open(newline="") as old, target.open("w", newline="") as new:
        rows = csv.reader(old)
        csv.writer(new).writerows(row for row in rows if row[1] not in hidden.get(row[0], ()))
    return target


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds of processor time, and peak MiB."""
    return cost_of([*MAITRE, *arguments])[1:]


def recommended(model: Path, diners: list[str], *options: str) -> list[list[str]]:
    command = [*MAITRE, "diners", "recommend", "--model", str(model), "--top", str(TOP), *options]
    lines = subprocess.check_output(command, input="\n".join(diners), text=True).splitlines()
    return [json.loads(line) for line in lines]


def precisions(model: Path, hidden: Hidden, *options: str) -> list[float]:
    lists = zip(hidden.values(), recommended(model, list(hidden), *options), strict=True)
    return [100 * len(wanted & set(found)) / TOP for wanted, found in lists]


def from_outside(folder: Path, scratch: Path, with_text: bool) -> None:
    asked = {"Default": (), "Machine": ("--method", "machine")} if with_text else {"Default": ()}
    found, seconds = defaultdict(list), []
    for split in range(SPLITS):
        hidden, model = hidden_in(folder / NEW_YORK, split), scratch / "model"
        log = without(hidden, folder / NEW_YORK, scratch / "log.csv")
        text = (
            ("--tags", folder / TAGS, "--topics", topics(folder, hidden, scratch))
            if with_text
            else ()
        )
        seconds.append(measured("diners", "fit", log, "--out", model, *text)[0])
        for name, options in asked.items():
            found[name].append(precisions(model, hidden, *options))
    headings = "Model", f"Precision@{TOP} %", "By split", "A fit"
    print_table(
        headings, [(name, *summed(some), f"{fmean(seconds):.0f} s") for name, some in found.items()]
    )


def topics(folder: Path, hidden: Hidden, scratch: Path) -> Path:
    """A tip about a hidden visit would give the visit away, so each split has its own topics."""
    tips = without(hidden, folder / "reviews/new-york-tips.csv", scratch / "tips.csv")
    measured("reviews", "fit", tips, "--out", scratch / "reviews")
    return scratch / "reviews" / "restaurant-topics.csv"


def summed(splits: list[list[float]]) -> tuple[str, str]:
    by_diner = [fmean(values) for values in zip(*splits, strict=True)]
    mean, doubt = fmean(by_diner), 1.96 * stdev(by_diner) / len(by_diner) ** 0.5
    each = ", ".join(f"{fmean(split):.2f}" for split in splits)
    return f"{mean:.3f} ({mean - doubt:.2f} to {mean + doubt:.2f})", each


def evaluate(*arguments: object) -> None:
    subprocess.run([*MAITRE, "diners", "evaluate", *map(str, arguments)], check=True)


def at_size(scratch: Path) -> Iterator[tuple[object, ...]]:
    """Diners keep mostly to one town of 100 restaurants, where a few are far the most popular."""
    for rows, restaurants in ((100_000, 1_000), (1_000_000, 10_000), (5_000_000, 50_000)):
        random = np.random.default_rng(0)
        diners = random.integers(rows // 10, size=rows)
        towns = np.where(random.random(rows) < 0.8, diners, random.integers(rows, size=rows))
        places = (towns * 100 + (100 * random.random(rows) ** 2).astype(int)) % restaurants
        log, model = scratch / "log.csv", scratch / "model"
        np.savetxt(log, np.c_[diners, places], "%d", ",", header="diner,restaurant", comments="")
        seconds, peak = measured("diners", "fit", log, "--out", model)
        start = time.monotonic()
        recommended(model, list(map(str, range(10_000))))
        answering = time.monotonic() - start
        sizes = (f"{count:,}" for count in (rows, rows // 10, restaurants))
        yield *sizes, f"{seconds:.0f} s", f"{peak:,.0f} MiB", f"{answering:.1f} s"


@click.command()
@click.argument("folder", type=click.Path(True, file_okay=False, path_type=Path))
@click.argument(
    "names", nargs=-1, type=click.Choice(["default", "new-york", "plain", "text", "mexico", "size"])
)
def main(folder: Path, names: tuple[str, ...]) -> None:
    no_priors = [f"--set={method}-prior=0" for method in ("jaccard", "als", "machine")]
    mexico = [
        folder / f"visits/mexico-{name}.csv" for name in ("ratings", "restaurants", "cuisines")
    ]
    sizes = "Rows", "Diners", "Restaurants", "Fit", "Peak memory", "10,000 lists"
    with TemporaryDirectory() as scratch:
        runs = {
            "default": lambda: from_outside(folder, Path(scratch), with_text=False),
            "new-york": lambda: evaluate(folder / NEW_YORK),
            "plain": lambda: evaluate(folder / NEW_YORK, *no_priors),
            "text": lambda: from_outside(folder, Path(scratch), with_text=True),
            "mexico": lambda: evaluate(mexico[0], "--restaurants", mexico[1], "--tags", mexico[2]),
            "size": lambda: print_table(sizes, at_size(Path(scratch))),
        }
        for name in names or runs:
            print(f"\n{name}", flush=True)
            runs[name]()


if __name__ == "__main__":
    main()
