"""Spark and Ray against one machine, and against themselves at ten times the size."""

import csv
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks import diners, one_node
from benchmarks.report import print_table
from edge.db import Db
from edge.experiments.model.arms import BoardArm
from edge.sales.sql import orders
from edge.suggesting.model import scoring
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.inference import Model
from edge.suggesting.model.ranker import network_chances
from edge.suggesting.model.scoring import Hits, Replay
from edge.suggesting.sql import past_orders

MAITRE = sys.executable, "-m", "edge"
DAYS, ORDERS_A_DAY, STORES = 61, 250, (10, 100)


def maitre(*arguments: object) -> None:
    subprocess.run([*MAITRE, *map(str, arguments)], check=True, stdout=sys.stderr)


def restaurant(path: Path, **imports: Path) -> Path:
    maitre("init", "--currency", "GBP", "--timezone", "Europe/London", "--data", path)
    for kind, file in imports.items():
        maitre(kind, "import", file, "--data", path)
    return path


def london(folder: Path, scratch: Path) -> None:
    """Each engine gets a file with the first 90% of the orders, and is asked about the rest."""
    file, weather = (folder / f"takeaway-london/{name}.csv" for name in ("orders", "weather"))
    with (
        Db(restaurant(scratch / "all", orders=file, weather=weather)) as db,
        db.read() as tx,
    ):
        every, numbers = past_orders(db), [one.id for one in orders.history(tx, 10**6)]
    past = every.first(cut := len(numbers) * 9 // 10)
    hidden, early = set(numbers[cut:]), scratch / "early.csv"
    with file.open(newline="") as old, early.open("w", newline="") as new:
        csv.writer(new).writerows(row for row in csv.reader(old) if row[0] not in hidden)

    one, two, work = scratch / "one.bundle", scratch / "two.bundle", scratch / "work"
    maitre(
        "train", "--out", one, "--data", restaurant(scratch / "a", orders=early, weather=weather)
    )
    data = restaurant(scratch / "b", weather=weather)
    on_ray = ["--engine=ray", f"--orders={early}", f"--work={work}", f"--data={data}"]
    with subprocess.Popen(
        [*MAITRE, "train", f"--out={two}", *on_ray], text=True, stdout=sys.stderr
    ) as run:
        one_node.kill_a_worker(run, work / "checkpoints")
    maitre("model", "install", two, "--even-if-worse", "--data", scratch / "all")

    test = scoring.evenly(every.baskets[cut:], len(numbers))
    found = []
    for model in (Model(Bundle.read(path)) for path in (one, two)):
        rankers = (
            Replay(past).served(BoardArm.MODEL, model),
            lambda basket, context, model=model: network_chances(model, basket, context).ranked(),
        )
        found.append([Hits.of(ranker, test) for ranker in rankers])
    rows = [
        (
            name,
            *(f"{h.percent(h.top3):.1f}" for h in (first, second)),
            f"{second.lead_over(first):.1f}",
        )
        for name, first, second in zip(("As served", "The network alone"), *found, strict=True)
    ]
    print_table(
        ("Top-3 %", "One machine", "Two Ray workers, one killed", "Paired difference"), rows
    )


def driven(
    *arguments: object, settings: dict[str, str] | None = None
) -> tuple[float, float, float]:
    """Seconds, and the peak MiB of the driver's Python and of its Java."""
    start, peaks = time.monotonic(), {"python": 0, "java": 0}
    with psutil.Popen([*MAITRE, *map(str, arguments)], env=settings, stdout=sys.stderr) as driver:
        while driver.poll() is None:
            with suppress(psutil.Error):
                java = sum(
                    one.memory_info().rss for one in driver.children() if one.name() == "java"
                )
                sizes = {"python": driver.memory_info().rss, "java": java}
                peaks = {name: max(peak, sizes[name]) for name, peak in peaks.items()}
            time.sleep(0.2)
    if driver.returncode:
        raise click.ClickException(f"maitre {arguments[0]} failed")
    return time.monotonic() - start, peaks["python"] / 2**20, peaks["java"] / 2**20


def at_size(scratch: Path) -> Iterator[tuple[str, ...]]:
    data, figures = restaurant(scratch / "chain"), []
    for stores in STORES:
        files, baskets = scratch / f"files-{stores}", scratch / f"baskets-{stores}"
        sizes = [f"--stores={stores}", f"--days={DAYS}", f"--orders={ORDERS_A_DAY}"]
        subprocess.run(
            [sys.executable, "-m", "firmware_sim", "history", f"--out={files}", *sizes], check=True
        )
        with one_node.spark() as master:
            spark = driven("baskets", files, "--out", baskets, "--spark", master, "--data", data)
        with one_node.ray(processors=4) as (address, settings):
            on_ray = ("--engine=ray", "--ray", address, "--baskets", baskets, "--passes=1")
            out = "--work", scratch / "work", "--out", scratch / "chain.bundle", "--data", data
            ray = driven("train", *on_ray, *out, settings=settings)
        figures.append((spark[0], ray[0], spark[0] + ray[0], *spark[1:], ray[1]))
    names = (
        *("Spark, s", "Ray, s", "Both, s"),
        *("Spark's driver, Python, MiB", "Spark's driver, Java, MiB", "Ray's driver, MiB"),
    )
    for name, small, large in zip(names, *figures, strict=True):
        yield name, f"{small:,.0f}", f"{large:,.0f}", f"{large / small:.2f}x"


def new_york(folder: Path, scratch: Path) -> None:
    engines = {"one-machine": "One machine", "spark": "Spark"}
    methods = {"Implicit ALS": ("--method", "als"), "The default": ()}
    found = {(engine, name): [] for engine in engines for name in methods}
    for split in range(diners.SPLITS):
        hidden = diners.hidden_in(folder / diners.NEW_YORK, split)
        log = diners.without(hidden, folder / diners.NEW_YORK, scratch / "log.csv")
        for engine in engines:
            maitre("diners", "fit", log, "--out", scratch / engine, "--engine", engine)
            for name, options in methods.items():
                found[engine, name].append(diners.precisions(scratch / engine, hidden, *options))
    rows = [(name, *(diners.summed(found[e, name])[0] for e in engines)) for name in methods]
    print_table((f"Precision@{diners.TOP} %", *engines.values()), rows)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(["size", "london", "new-york"]))
@click.option(
    "--files", type=click.Path(True, file_okay=False, path_type=Path), help="The public ones."
)
def main(names: tuple[str, ...], files: Path | None) -> None:
    one_node.require_loopback_only()
    if not files and set(names) - {"size"}:
        raise click.UsageError("that part needs --files")
    for name in names or ("size", *(("london", "new-york") if files else ())):
        with TemporaryDirectory() as scratch:
            if name == "size":
                print_table(
                    ("", *(f"{n} stores" for n in STORES), "Ratio"), list(at_size(Path(scratch)))
                )
            else:
                {"london": london, "new-york": new_york}[name](files, Path(scratch))


if __name__ == "__main__":
    main()
