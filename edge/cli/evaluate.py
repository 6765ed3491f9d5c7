"""`maitre evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from edge.cli import options, printing
from edge.fleet.office import baskets

if TYPE_CHECKING:
    from edge.training.comparison import ComparisonResults, Row

_HEADINGS = (
    *("Model", "Top-1 %", "Top-3 %", "Top-3 points behind ours"),
    *("Last item, top-1 / top-3", "Coverage"),
)


@click.command()
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="A .png, .svg or .pdf."
)
@click.option("--ablate", is_flag=True, help="Also train without each feature in turn.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.other_stores
@options.seed
@options.data
def evaluate(
    plot: Path | None, ablate: bool, as_json: bool, others: list[Path], seed: int, folder: Path
) -> None:
    """Compare our model with the usual baselines on the stored orders. Needs the train extra."""
    options.require_writable(plot, "--plot")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.ClickException("--plot: its name must end in .png, .svg or .pdf")
    with options.extra("train"):
        from edge.training import comparison
    results = comparison.compare(baskets.in_folders(folder, others), seed, ablate)
    click.echo(msgspec.json.encode(results).decode() if as_json else "\n".join(described(results)))
    if plot:
        comparison.draw(results, plot)


def described(results: "ComparisonResults") -> Iterator[str]:
    yield (
        f"Trained on the first {results.training_orders:,} orders, and asked {results.questions:,} "
        f"questions about {results.test_orders:,} later ones."
    )
    yield f"The memory's weight is {results.memory_weight}. Brackets are 95% intervals.\n"
    yield from printing.lined_up(_HEADINGS, [_cells(row) for row in results.models])
    if results.ablations:
        rows = [(r.name, f"{r.top3:z.1f}", f"{r.behind:z.1f}") for r in results.ablations]
        yield ""
        yield from printing.lined_up(("Our TxT alone", "Top-3 %", "Points lost"), rows)


def _cells(row: "Row") -> tuple[str, ...]:
    behind = f"{row.behind:z.1f}" if row.behind.low or row.behind.high else ""
    last = f"{row.last_top1:.1f} / {row.last_top3:.1f}"
    return row.name, f"{row.top1:z.1f}", f"{row.top3:z.1f}", behind, last, f"{row.coverage:.0f}%"
