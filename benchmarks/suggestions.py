"""`maitre evaluate` on four public sets of orders, with the same defaults for each."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click


class Orders(NamedTuple):
    file: str
    currency: str
    timezone: str
    weather: str | None = None


SETS = {
    "london": Orders(
        "takeaway-london/orders.csv", "GBP", "Europe/London", "takeaway-london/weather.csv"
    ),
    "edinburgh": Orders(
        "bakery-edinburgh/orders.csv", "GBP", "Europe/London", "bakery-edinburgh/weather.csv"
    ),
    "chipotle": Orders("chipotle/orders.tsv", "USD", "America/New_York"),
    "toast": Orders("tills/toast-item-selections.csv", "USD", "America/New_York"),
}


def evaluate(folder: Path, orders: Orders, *options: str | Path) -> None:
    with tempfile.TemporaryDirectory() as data:

        def maitre(*arguments: str | Path, quiet: bool = True) -> None:
            command = [sys.executable, "-m", "edge", *arguments, "--data", data]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL if quiet else None)

        maitre("init", "--currency", orders.currency, "--timezone", orders.timezone)
        maitre("orders", "import", folder / orders.file)
        if orders.weather:
            maitre("weather", "import", folder / orders.weather)
        maitre("evaluate", "--ablate", *options, quiet=False)


@click.command()
@click.argument("folder", type=click.Path(True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(SETS)))
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Of the first set.")
def main(folder: Path, names: tuple[str, ...], plot: Path | None) -> None:
    for number, name in enumerate(names or SETS):
        print(f"\n{name}\n", flush=True)
        evaluate(folder, SETS[name], *(("--plot", plot) if plot and not number else ()))


if __name__ == "__main__":
    main()
