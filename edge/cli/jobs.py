"""`maitre jobs`, and running another command's work as a job."""

import sys
from collections.abc import Callable
from pathlib import Path

import click
import msgspec
from tabulate import tabulate

from edge.cli import options
from edge.cli.messages import worded
from edge.cli.printing import say
from edge.core.wording import Notice, printable
from edge.runtime import job_log, jobs
from edge.runtime.job_log import Job, State

_CLEAR_LINE = "\r\x1b[K"


def perform(
    folder: Path, title: str, work: jobs.Work, show: Callable[[list[Notice]], None] = say
) -> None:
    """Waits for it, prints its result, and raises its error."""
    job, error = jobs.run(folder, title, options.account(), work, _show_progress)
    show(job.result)
    if error:
        raise error


def _show_progress(job: Job) -> None:
    """A log gets only the reason for a wait."""
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE + ("" if job.is_over else _progress(job)), err=True, nl=False)
    elif job.state is State.WAITING:
        click.echo(f"{job.stage}; see `maitre jobs list`.", err=True)


def _progress(job: Job) -> str:
    return job.stage if job.percent is None else f"{job.stage}: {job.percent}%"


@click.group(name="jobs")
def group() -> None:
    """Imports, training and backups: what is running, and what came of the last ones."""


@group.command(name="list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.data
def list_jobs(as_json: bool, folder: Path) -> None:
    """List the latest jobs, newest first, whether a command or the console started them."""
    found = job_log.newest(folder)
    if as_json:
        return click.echo(msgspec.json.encode(list(map(_as_json, found))))
    rows = [
        (job.id, f"{job.started_at.astimezone():%Y-%m-%d %H:%M}", job.title, job.state, _news(job))
        for job in found
    ]
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    table = tabulate(cells, ("Id", "Started", "Job", "State", ""), disable_numparse=True)
    return click.echo(table if rows else "No job has run.")


@group.command()
@click.argument("id", type=click.IntRange(1))
@options.data
def cancel(id: int, folder: Path) -> None:
    """Stop a job that is waiting or running. It leaves nothing half done."""
    if not job_log.cancel(folder, id):
        raise click.ClickException(f"job {id} is not waiting or running; see `maitre jobs list`")
    click.echo(f"Job {id} will stop at its next step, unless that is its last.")


def _news(job: Job) -> str:
    if not job.is_over:
        return _progress(job)
    return worded(last) if (last := job.error or next(iter(job.result), None)) else ""


def _as_json(job: Job) -> dict[str, object]:
    texts = {"result": list(map(worded, job.result)), "error": job.error and worded(job.error)}
    return msgspec.structs.asdict(job) | texts
