"""`maitre train` and `maitre model`."""

import os
import shlex
from pathlib import Path

import click

from edge.appliance import models
from edge.cli import options
from edge.errors import BadInput, NeedsRepair
from edge.store import files
from edge.store.database import Store
from edge.suggesting.bundle import Manifest


@click.command()
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, show_default=True)
@options.data
def train(out: Path, seed: int, folder: Path) -> None:
    """Train TxT on the stored orders and write a bundle. Needs the train extra."""
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise BadInput(f"{out.parent} is not a folder that can be written to", "--out")
    try:
        from edge.training import fitting, pipeline
    except ModuleNotFoundError as error:
        remedy = "in Maitre's checkout, run: pip install '.[train]'"
        raise NeedsRepair(f"training needs {error.name}; {remedy}") from None
    with Store(folder) as store:
        history = pipeline.History.load(store)
    bundle = pipeline.train(history, fitting.Recipe(), seed)
    files.write_durably(out, bundle.data)
    click.echo(_described(bundle.manifest))
    click.echo(f"Wrote model {bundle.id}. Next: maitre model install {shlex.quote(str(out))}")


@click.group()
def model() -> None:
    """The drive-thru model."""


@model.command()
@options.existing_file
@options.data
def install(file: Path, folder: Path) -> None:
    """Test a bundle and make it the active model. A running appliance needs no restart."""
    with Store(folder) as store:
        bundle = models.install(store, file)
    click.echo(_described(bundle.manifest))
    click.echo(f"Installed model {bundle.id}.")


def _described(manifest: Manifest) -> str:
    trained = f"Trained on {manifest.orders:,} orders and {len(manifest.encoder.items):,} items."
    if manifest.evaluation is None:
        return f"{trained} None of the newest orders had two items, so it was not scored."
    ours, popular = manifest.evaluation.model, manifest.evaluation.popular
    return (
        f"{trained}\nOn {ours.questions:,} held-back questions the next item was in its top three "
        f"{ours.top3:.1%} of the time; best sellers scored {popular.top3:.1%}."
    )
