from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.busy_night import restaurant
from benchmarks.everything import commands, serving
from benchmarks.everything.serving import Times
from benchmarks.report import print_table
from benchmarks.serving import rig, stock
from edge.db.database import DATABASE_NAME
from edge.web.app import ROUTES

USUAL = stock.Size(10_000, 30_000, 200, has_cars=True)
LONG = USUAL._replace(sessions=100_000, orders=300_000)
SIZES = {"Usual": USUAL, "10x the history": LONG, "10x everything": LONG._replace(dishes=2_000)}


def rows(found: list[Times], bare_s: float) -> Iterator[list[str]]:
    """The dearest first."""
    usual, *larger = found
    for name in sorted(usual, key=usual.__getitem__, reverse=True):
        ratios = (f"{one[name] / usual[name]:.1f}x" if name in one else "" for one in larger)
        yield [f"`{name}`", f"{1000 * usual[name]:,.1f}", f"{usual[name] / bare_s:,.0f}x", *ratios]


def time_serving(scratch: Path, bare_s: float) -> None:
    found = [serving.measure(restaurant.opened(s, scratch), s.dishes) for s in SIZES.values()]
    for title, times in zip(("Page", "Call"), zip(*found, strict=True), strict=True):
        print_table([title, "ms", "Over the bare route", *[*SIZES][1:]], rows([*times], bare_s))
    routes = (f"{r.method} {r.rule}" for r in ROUTES if r.is_api or r.method == "GET")
    print("\nNot reached:", ", ".join(r for r in routes if r not in found[0][0] | found[0][1]))


def time_commands(scratch: Path, bare_s: float, trains: bool) -> None:
    costs, megabytes = [], []
    for size in SIZES.values():
        folder = stock.copy_of(size, scratch, "data").absolute()
        megabytes.append((folder / DATABASE_NAME).stat().st_size / 1e6)
        with TemporaryDirectory(dir=scratch) as room:
            found = commands.measure(folder, Path(room), size.dishes, size is USUAL, trains)
        costs.append({name: cost.processor_s for name, cost in found.items()})
    print_table(["Command", "ms", "Over the bare route", *[*SIZES][1:]], rows(costs, bare_s))
    print_table(
        ["Database, MB", *[*SIZES][1:]],
        [[f"{megabytes[0]:.0f}", *(f"{mb / megabytes[0]:.1f}x" for mb in megabytes[1:])]],
    )
    untimed = {*commands.names()} - costs[0].keys() - commands.ELSEWHERE.keys()
    print("\nNot run:", ", ".join(sorted(untimed)))


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["serving", "commands"]))
@click.option("--train", is_flag=True, help="Also `train` and `evaluate`, which take minutes.")
@click.option(
    "--keep", type=click.Path(True, file_okay=False), help="Reuse the stock in this folder."
)
def main(parts: tuple[str, ...], train: bool, keep: str | None) -> None:
    """Processor time at the usual size, and the larger sizes' as a multiple of that."""
    rig.load_from_the_other_core()
    print(f"The bare route takes {1000 * (bare_s := serving.bare_s()):.2f} ms.")
    with nullcontext(keep) if keep else TemporaryDirectory() as scratch:
        if "serving" in parts or not parts:
            time_serving(Path(scratch).absolute(), bare_s)
        if "commands" in parts or not parts:
            time_commands(Path(scratch).absolute(), bare_s, train)


main()
