"""`maitre train` and `maitre model`."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from edge.cli import chain, engines, options
from edge.cli.messages import worded
from edge.core.errors import BadInput
from edge.db import changes, files, restaurant
from edge.db.database import Db
from edge.fleet.office import baskets, database
from edge.suggesting import installing
from edge.suggesting import sql as suggesting_sql
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import Bundle, Manifest
from edge.suggesting.sql import Origin

_UNATTENDED_NICENESS = 10


@click.command()
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write a bundle.")
@click.option("--install", is_flag=True, help="Install the model, unless it is worse.")
@options.other_stores
@options.seed
@options.data
@chain.of_training
def train(
    out: Path | None,
    install: bool,
    others: list[Path],
    seed: int,
    folder: Path,
    engine: str,
    **on_ray: Any,
) -> None:
    """Train a model on the stored orders. Needs the train extra.

    The options after --engine are for `--engine ray`.
    """
    if not out and not install:
        raise click.UsageError("give --out FILE, --install, or both")
    options.require_writable(out, "--out")
    if engine == engines.ONE_MACHINE:
        engines.refuse_given(on_ray, "needs --engine ray")
        with options.extra("train"):
            from edge.training import pipeline
    try:
        if install:
            _prepare_unattended(folder, is_only_purpose=not out)
        if engine == engines.ONE_MACHINE:
            past, rival = baskets.in_folders(folder, others), baskets.model_to_beat(folder)
            bundle = pipeline.train(past, seed=seed, active=rival)
        else:
            bundle = chain.train([folder, *others], seed, on_ray)
        _describe(bundle.manifest)
        if out:
            next_command = "fleet publish" if database.is_in(folder) else "model install"
            _write(bundle, out, None if install else next_command)
        if install:
            with Db(folder) as db:
                _installed(db, bundle, installing.install(db, bundle, Origin.UNATTENDED))
    except BadInput as error:
        # Keeping the right model is a success, so a timer does not report it as a failure.
        if error.notice.code not in ("release_stays", "model_worse"):
            raise
        click.echo(f"Model {bundle.id}: {error}" if error.notice.code == "model_worse" else error)


def _prepare_unattended(folder: Path, is_only_purpose: bool) -> None:
    with Db(folder) as db, db.read() as tx:
        if is_only_purpose:
            suggesting_sql.require_no_release(tx)
    os.nice(_UNATTENDED_NICENESS)  # the appliance may be serving meanwhile


def _write(bundle: Bundle, out: Path, next_command: str | None) -> None:
    files.write_durably(out, bundle.data)
    click.echo(f"Wrote model {bundle.id}.")
    if gate.defeats(bundle.manifest.comparisons):
        click.echo("It is worse than what serves now.")
    elif next_command:
        click.echo(f"Next: maitre {next_command} {shlex.quote(str(out))}")


@click.group()
def model() -> None:
    """The drive-thru model."""


@model.command()
@options.existing_file
@click.option("--even-if-worse", is_flag=True, help="Install it though it suggests less well.")
@click.option("--release", is_flag=True, help="It is head office's: `train --install` leaves it.")
@options.data
def install(file: Path, even_if_worse: bool, release: bool, folder: Path) -> None:
    """Test a bundle and make it the active model. A running appliance needs no restart."""
    origin = Origin.RELEASE if release else Origin.BY_HAND
    with Db(folder) as db:
        try:
            uncompared = installing.install(db, bundle := Bundle.read(file), origin, even_if_worse)
        except BadInput as error:
            raise click.ClickException(f"{file}: {worded(error.notice)}") from None
        _describe(bundle.manifest)
        _installed(db, bundle, uncompared)


@model.command()
@options.data
def rollback(folder: Path) -> None:
    """Go back to the model that was active before. Only a newer release replaces it."""
    with Db(folder) as db:
        what = f"Went back to model {installing.go_back(db)}."
        with db.write() as tx:
            changes.log(tx, restaurant.corrected_now(tx), options.account(), what)
    click.echo(what)


def _installed(db: Db, bundle: Bundle, uncompared: str | None) -> None:
    if uncompared:
        click.echo(f"Too few orders are newer than model {uncompared} to compare the two.")
    with db.read() as tx:
        as_release = ", as a release" if suggesting_sql.active_release(tx) else ""
    click.echo(f"Installed model {bundle.id}{as_release}.")


def _describe(manifest: Manifest) -> None:
    click.echo(f"Trained on {manifest.orders:,} orders and {len(manifest.encoder.items):,} items.")
    if manifest.evaluation is None:
        click.echo("None of the newest orders had two items, so it was not scored.")
    else:
        ours, popular = manifest.evaluation.model, manifest.evaluation.popular
        click.echo(
            f"On {ours.questions:,} held-back questions the next item was in its top three "
            f"{ours.top3:.1%} of the time; best sellers scored {popular.top3:.1%}."
        )
    for comparison in manifest.comparisons:
        click.echo(f"In training: {comparison}")
