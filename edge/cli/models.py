"""`maitre train` and `maitre model`."""

import os
import shlex
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from edge.cli import chain, engines, jobs, options
from edge.cli.messages import worded
from edge.cli.printing import say
from edge.core.errors import BadInput
from edge.db import Db
from edge.fleet.office import database
from edge.suggesting import installing, trainable
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.sql import Origin
from edge.training import job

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
            import_module("edge.training.pipeline")  # before any wait for another job
        fit = partial(job.on_this_machine, folder, others, seed)
        jobs.perform(folder, trainable.JOB_TITLE, partial(job.train, folder, fit, out, install))
    else:  # the cluster does the work, so it need not wait for this machine's jobs
        if install:
            os.nice(_UNATTENDED_NICENESS)  # the appliance may be serving meanwhile
        fit = partial(chain.train, [folder, *others], seed, on_ray)
        say(job.train(folder, fit, out, install))
    if out and not install and not gate.defeats(Bundle.read(out).manifest.comparisons):
        next_command = "fleet publish" if database.is_in(folder) else "model install"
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
    try:
        outcome = job.installed(folder, bundle := Bundle.read(file), origin, even_if_worse)
    except BadInput as error:
        raise click.ClickException(f"{file}: {worded(error.notice)}") from None
    say([*job.described(bundle.manifest), *outcome])


@model.command()
@options.data
def rollback(folder: Path) -> None:
    """Go back to the model that was active before. Only a newer release replaces it."""
    with Db(folder) as db:
        click.echo(installing.go_back(db, options.account()))
