"""`maitre baskets`, and the part of `maitre train` that runs on Spark and Ray."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click

from edge.cli import engines, file_options, options, printing
from edge.cli.messages import worded
from edge.db.database import has_restaurant
from edge.fleet.office import baskets as office_baskets
from edge.fleet.office import database as office
from edge.importing.tabular.options import Options
from edge.suggesting.model.bundle import Bundle
from edge.training.distributed.facts import ChainFacts, StoreFrom, read_stores

_FILES = click.Path(True, path_type=Path)
_RAY_STAGE = {"basket_folder", "work", "ray", "workers", "passes"}


_of_the_spark_job = file_options.all_of(
    click.option(
        "--stores", type=options.FILE, help="A table of stores, with their regions and time zones."
    ),
    options.choice("--store-from", StoreFrom, help="Name each file's store after this."),
    engines.of_spark,
    file_options.of_decoding,
    file_options.of_columns(),
    file_options.of_sales,
)
of_training = file_options.all_of(
    engines.choice("ray"),
    click.option(
        "--orders",
        "paths",
        multiple=True,
        type=_FILES,
        help="A file or folder of orders, instead of those stored. Repeatable.",
    ),
    click.option(
        "--baskets", "basket_folder", type=options.FOLDER, help="What `maitre baskets` wrote."
    ),
    click.option(
        "--work", type=options.FOLDER, help="For baskets and checkpoints. All nodes must see it."
    ),
    click.option("--ray", metavar="HOST:PORT", help="A Ray cluster. Default: a local one."),
    click.option("--workers", type=click.IntRange(1, 512), default=2, show_default=True),
    click.option(
        "--passes",
        type=click.FloatRange(0.001, 100),
        help="Over the orders. Default: 1 to 12, by their number.",
    ),
    _of_the_spark_job,
)


@click.command()
@click.argument("paths", nargs=-1, type=_FILES)
@click.option("--out", required=True, type=options.FOLDER, help="The folder for the baskets.")
@_of_the_spark_job
@options.other_stores
@options.data
def baskets(out: Path, others: list[Path], folder: Path, **reading: Any) -> None:
    """Turn a chain's orders into Parquet baskets, on Spark. Needs the cluster extra.

    PATHS are files or folders of CSV, JSON Lines or Parquet. Default: the data folder's orders.
    """
    _make_baskets(out, [folder, *others], **reading)


def train(folders: Sequence[Path], seed: int, given: dict[str, Any]) -> Bundle:
    reading = {name: value for name, value in given.items() if name not in _RAY_STAGE}
    if given["basket_folder"]:
        engines.refuse_given([*reading, "others"], "does not go with --baskets")
    if not given["work"] and (given["ray"] or not (given["spark"] or "local").startswith("local")):
        raise click.UsageError("a cluster needs --work, a folder that all of its nodes can write")
    with options.extra("cluster"):
        engines.require("ray", "torch", "onnxscript", "pyarrow")
        from edge.cluster import ray_session
        from edge.training.distributed.folder import BasketFolder
    ray_session.require_reach(given["ray"])
    with nullcontext(given["work"]) if given["work"] else tempfile.TemporaryDirectory() as path:
        (work := Path(path).absolute()).mkdir(parents=True, exist_ok=True)
        if not (made := given["basket_folder"]):
            _make_baskets(made := work / "baskets", folders, **reading)
        job = partial(
            _on_ray,
            folders[0],
            baskets=BasketFolder.open(made),
            checkpoints=work / "checkpoints",
            workers=given["workers"],
            passes=given["passes"],
            seed=seed,
        )
        return ray_session.run(job, given["ray"], given["workers"])


def _on_ray(folder: Path, **settings: Any) -> Bundle:
    from edge.training.distributed import trainer

    has_data = office.is_in(folder) or has_restaurant(folder)
    return trainer.train(
        active=office_baskets.model_to_beat(folder) if has_data else None, **settings
    )


def _make_baskets(
    out: Path,
    folders: Sequence[Path],
    paths: Sequence[Path],
    stores: Path | None,
    store_from: StoreFrom | None,
    spark: str | None,
    max_bad: float,
    **flags: Any,
) -> None:
    with options.extra("cluster"):
        from edge.cluster import inputs, spark_session
        from edge.training.distributed import folder, splitting
        from edge.training.distributed.baskets import BasketJob
    if paths and len(folders) > 1:
        raise click.UsageError("--with is for stored orders, and does not go with files")
    if flags["location"]:
        raise click.UsageError("every location is a store here; for one alone, use `orders import`")
    folder.require_room(out := Path(os.path.normpath(out.absolute())))
    facts = ChainFacts.of(folders[0], read_stores(stores, flags["encoding"]) if stores else {})
    found = inputs.find_files(paths, but=out)
    files = [
        path
        for path in found.files
        if not (stores and path.samefile(stores)) and not splitting.is_rest_of_an_export(path)
    ]
    if paths and not files:
        raise click.UsageError("none of the files holds orders")
    printing.say(found.notes())
    job = BasketJob(files, list(folders), facts, Options(**flags), store_from, max_bad, out, worded)
    printing.say(spark_session.run(job, spark))
