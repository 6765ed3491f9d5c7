"""`maitre measure`: how fast this very machine and its disk are, with simulated requests."""

import os
import platform
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np

from edge import __version__
from edge.cli import launch, options, printing
from edge.db import files
from edge.system.health import sensors
from firmware_sim.link import Json, Link, Offline, Refused

_CATEGORIES, _DISHES_EACH = 29, 10
_MODEL_NAME = Path("/proc/device-tree/model")

Row = list[str]


@click.command()
@click.option("--calls", type=click.IntRange(1, 10_000), default=300, help="Of each. Default: 300.")
@options.data
def measure(calls: int, folder: Path) -> None:
    """Time each call on this machine, in scratch restaurants on the data folder's disk."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    click.echo(f"Maitre {__version__} on {_machine()}, Python {platform.python_version()}\n")
    try:
        rows = [*_tablets(folder, calls), *_board(folder, calls)]
    except (Offline, Refused) as error:
        raise click.ClickException(f"the scratch appliance failed: {error}") from None
    headings = ["Simulated, one call at a time", "Median", "99th percentile"]
    click.echo("\n".join(printing.lined_up(headings, rows)))
    if (degrees := sensors.temperature_c()) is not None:
        click.echo(f"\nThe processor ended at {degrees:.0f} °C.")


def _tablets(folder: Path, calls: int) -> Iterator[Row]:
    dice, dishes = random.Random(0), _CATEGORIES * _DISHES_EACH
    lines = (f"Course {n // _DISHES_EACH},Dish {n},{dice.randint(3, 30)}\n" for n in range(dishes))
    with files.scratch(folder) as place:
        (menu := place / "menu.csv").write_text(f"Category,Name,Price\n{''.join(lines)}")
        with launch.scratch_restaurant(place, menu) as (server, link):
            began = time.perf_counter()
            link.get_within("/readyz", launch.PATIENCE_S)
            yield ["Loading, once the port is open", f"{time.perf_counter() - began:.1f} s", ""]
            served: list[Json] = []
            yield _timed(
                f"First poll, {dishes} dishes", calls, lambda n: served.append(_poll(link, n))
            )
            yield _timed("Repeated poll", calls, lambda n: _poll(link, calls - 1))
            yield _timed("Session upload", calls, lambda n: _upload(link, n, served[n], dice))
            yield ["Memory of the serving processes", f"{_resident_mb(server.pid):.0f} MB", ""]


def _board(folder: Path, calls: int) -> Iterator[Row]:
    with launch.scratch_restaurant(folder) as (_, link):
        link.get_within("/readyz", launch.PATIENCE_S)
        items = [i["id"] for c in link.get("/v1/menu")["categories"] for i in c["items"]]
        dice = random.Random(0)

        def suggest(number: int) -> None:
            car = {"order": str(number), "basket": dice.sample(items, dice.randint(1, 5))}
            if (source := link.send("POST", "/v1/suggestions", car)["source"]) != "model":
                raise click.ClickException(f"a suggestion came from {source}; run `maitre doctor`")

        yield _timed(f"Suggestion from the model, {len(items)} dishes", calls, suggest)


def _poll(link: Link, session: int) -> Json:
    return link.get(f"/v1/sequence?session={session}")


def _upload(link: Link, session: int, sequence: Json, dice: random.Random) -> None:
    picked = (dice.choice(c["items"]) for c in dice.sample(sequence["categories"], 4))
    record = {"id": str(session), "sequence_id": sequence["sequence_id"], "duration_s": 1800}
    lines = [{"item": item, "quantity": 1} for item in picked]
    link.send("POST", "/v1/sessions", {"sessions": [record | {"lines": lines}]})


def _timed(name: str, calls: int, call: Callable[[int], object]) -> Row:
    took_ms = []
    for number in range(calls):
        began = time.perf_counter()
        call(number)
        took_ms.append(1000 * (time.perf_counter() - began))
    return [name, *(f"{ms:.1f} ms" for ms in np.percentile(took_ms, [50, 99]))]


def _resident_mb(parent: int) -> float:
    """gunicorn's parent and its worker."""
    pages = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:  # it has just ended
            continue
        if int(fields[2]) == parent:  # the process group
            pages += int(fields[21])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def _machine() -> str:
    if _MODEL_NAME.exists():
        return _MODEL_NAME.read_text().rstrip("\0")
    return f"{platform.machine()} with {os.cpu_count()} cores"
