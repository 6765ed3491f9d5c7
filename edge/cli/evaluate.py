"""`maitre evaluate`: how well models guess, and what another board policy would earn."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from edge.cli import engines, options, policy_estimate, printing
from edge.cli.messages import worded
from edge.experiments.model.arms import BoardArm, RankBy
from edge.fleet.office import baskets
from edge.menu.model.menu import Menu
from edge.suggesting.active_model import vet
from edge.suggesting.model import standings
from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.suggesting.model.inference import Model
from edge.suggesting.model.standings import Row, Standings

if TYPE_CHECKING:
    from edge.training.comparison import ComparisonResults

_HEADINGS = (
    *("Model", "Top-1 %", "Top-3 %", "Top-3 points behind {}"),
    *("Last item, top-1 / top-3", "Coverage"),
)


@click.command()
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="A .png, .svg or .pdf."
)
@click.option("--ablate", is_flag=True, help="Also train without each feature in turn.")
@click.option(
    "--bundle",
    "bundles",
    multiple=True,
    type=options.FILE,
    help="Score this bundle, and train nothing. Repeat for more.",
)
@click.option(
    "--policy",
    type=click.Choice(policy_estimate.ARMS),
    help="Estimate from the board's log what this arm would have earned.",
)
@click.option("--rank-by", type=click.Choice([way.value for way in RankBy]), help="The policy's.")
@click.option("--variety", is_flag=True, help="The policy takes different categories.")
@click.option("--from", "first", type=options.DAY, help="The log's first business day.")
@click.option("--to", "last", type=options.DAY, help="The log's last business day.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.other_stores
@options.seed
@options.data
def evaluate(
    plot: Path | None,
    ablate: bool,
    bundles: list[Path],
    policy: str | None,
    as_json: bool,
    others: list[Path],
    seed: int,
    folder: Path,
    **of_policy: Any,
) -> None:
    """Compare our model with the usual baselines on the stored orders. Needs the train extra.

    --bundle and --policy do not need it.
    """
    if not policy:
        engines.refuse_given(of_policy, "needs --policy")
    if not (bundles or policy):
        return _train_and_compare(folder, others, seed, ablate, plot, as_json)
    if plot or ablate:
        raise click.UsageError("--plot and --ablate are for a comparison that trains")
    if policy:
        if others or len(bundles) > (policy == BoardArm.MODEL):
            raise click.UsageError("--policy takes no --with, and only `model` takes one --bundle")
        load = partial(_loaded, bundles[0]) if bundles else None
        return _show(*policy_estimate.run(folder, BoardArm(policy), load, **of_policy), as_json)
    history = baskets.in_folders(folder, others)
    found = standings.of_bundles([_loaded(file, history.menu) for file in bundles], history)
    return _show(found, _standings_lines(found), as_json)


def _train_and_compare(
    folder: Path, others: list[Path], seed: int, ablate: bool, plot: Path | None, as_json: bool
) -> None:
    options.require_writable(plot, "--plot")
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.ClickException("--plot: its name must end in .png, .svg or .pdf")
    with options.extra("train"):
        from edge.training import comparison
    results = comparison.compare(baskets.in_folders(folder, others), seed, ablate)
    _show(results, _comparison_lines(results), as_json)
    if plot:
        comparison.draw(results, plot)


def _loaded(file: Path, menu: Menu) -> Model:
    try:
        vet(bundle := Bundle.read(file), menu)
    except BadBundle as error:
        raise click.ClickException(f"{file}: {worded(error.notice)}") from None
    return Model(bundle)


def _show(results: msgspec.Struct, lines: Iterator[str], as_json: bool) -> None:
    click.echo(msgspec.json.encode(results).decode() if as_json else "\n".join(lines))


def _standings_lines(found: Standings) -> Iterator[str]:
    yield (
        f"Asked {found.questions:,} questions about {found.test_orders:,} orders that no bundle "
        f"was trained on. Counts and the memory have the {found.earlier_orders:,} before them."
    )
    yield "Brackets are 95% intervals.\n"
    yield from _table(found.models, "the last")


def _comparison_lines(results: "ComparisonResults") -> Iterator[str]:
    yield (
        f"Trained on the first {results.training_orders:,} orders, and asked {results.questions:,} "
        f"questions about {results.test_orders:,} later ones."
    )
    yield f"The memory's weight is {results.memory_weight}. Brackets are 95% intervals.\n"
    yield from _table(results.models, "ours")
    if results.ablations:
        rows = [(r.name, f"{r.top3:z.1f}", f"{r.behind:z.1f}") for r in results.ablations]
        yield ""
        yield from printing.lined_up(("Our TxT alone", "Top-3 %", "Points lost"), rows)


def _table(rows: Sequence[Row], reference: str) -> list[str]:
    return printing.lined_up([h.format(reference) for h in _HEADINGS], list(map(_cells, rows)))


def _cells(row: Row) -> tuple[str, ...]:
    behind = f"{row.behind:z.1f}" if row.behind.low or row.behind.high else ""
    last = f"{row.last_top1:.1f} / {row.last_top3:.1f}"
    return row.name, f"{row.top1:z.1f}", f"{row.top3:z.1f}", behind, last, f"{row.coverage:.0f}%"
