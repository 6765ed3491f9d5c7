"""`maitre-sim history`."""

from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import click

from firmware_sim.chain import Chain
from firmware_sim.exports import FORMATS, Exports, days_until


@click.command(context_settings={"show_default": True})
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--stores", type=click.IntRange(1, 9999), default=20)
@click.option("--days", type=click.IntRange(1, 3660), default=30)
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), default="2026-06-30")
@click.option("--orders", type=click.IntRange(1, 5000), default=250, help="For each store and day.")
@click.option("--items", type=click.IntRange(12, 2000), default=120)
@click.option("--format", type=click.Choice(list(FORMATS)), default="csv")
@click.option(
    "--flaws",
    type=click.FloatRange(0, 0.3),
    default=0.002,
    help="The share of orders that are exported twice. As many get a refund, and a bad row.",
)
@click.option("--seed", type=click.IntRange(0), default=0)
def history(
    out: Path,
    stores: int,
    days: int,
    until: datetime,
    orders: int,
    items: int,
    format: str,
    flaws: float,
    seed: int,
) -> None:
    """Write the till exports of a simulated chain, whose regions have tastes of their own."""
    if out.exists() and any(out.iterdir()):
        raise click.BadParameter("choose a new or empty folder", param_hint="--out")
    if format == "parquet" and not find_spec("pyarrow"):
        raise click.ClickException("Parquet needs pyarrow; run: pip install '.[cluster]'")
    chain = Chain(items, seed)
    exports = Exports(chain, days_until(until.date(), days), orders, flaws, seed)
    try:
        truth = exports.write(out, stores, format)
    except OSError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Simulated {', '.join(f'{n:,} {what}' for what, n in sorted(truth.items()))}.")
    for region, favourites in chain.favourites.items():
        click.echo(f"The {region} favours {', '.join(chain.names[item] for item in favourites)}.")
