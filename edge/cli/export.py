"""`maitre export`."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import click

from edge.cli import options, stores
from edge.cli.messages import worded
from edge.cli.printing import say
from edge.core.wording import counted
from edge.db import Db
from edge.fleet.office import exporting, status
from edge.fleet.office.exporting import Days, StoreExport
from edge.importing.export import Export, Table
from edge.importing.tabular.writing import ENCODING, write
from edge.menu.pictures import PHOTO_FOLDER, exported_name
from edge.menu.sql import photos

_Counts = dict[str, int]  # the rows of each file


@click.command()
@click.option("--out", required=True, type=options.FOLDER)
@click.option("--from", "first", type=options.DAY, help="The first business day.")
@click.option("--to", "last", type=options.DAY, help="The last business day.")
@stores.options
@options.data
def export(
    out: Path,
    first: datetime | None,
    last: datetime | None,
    choice: stores.Choice | None,
    folder: Path,
) -> None:
    """Write the menu, orders, sessions and what was shown as CSV files, into a new folder.

    At head office, each store gets a folder in it, unless one --store is named.
    """
    if out.exists() and any(out.iterdir()):
        raise click.ClickException(f"--out: {out} is not empty; name a new folder")
    if first and last and first > last:
        raise click.ClickException("--from: it is after --to")
    since, until = (day.date() if day and 1 < day.year < 9999 else None for day in (first, last))
    days = since, until
    counts = _of_stores(choice, folder, out, days) if choice else _own(folder, out, days)
    for name, rows in counts.items():
        click.echo(f"{out / name}.csv: {counted(rows, 'row')}")


def _own(folder: Path, out: Path, days: Days) -> _Counts:
    with Db(folder) as db, db.read() as tx, _drafted(out) as draft:
        export = Export(tx, *days)
        for id in {item.photo for item in export.menu.items.values() if item.photo}:
            (draft / PHOTO_FOLDER).mkdir(exist_ok=True)
            (draft / exported_name(id)).write_bytes(photos.jpeg(tx, id))
        return _write_all(draft, export.tables())


def _of_stores(choice: stores.Choice, folder: Path, out: Path, days: Days) -> _Counts:
    with choice.read(folder) as (tx, chosen):
        say((f"{id}: {worded(caveat)}" for id, caveat in status.caveats(tx, chosen)), err=True)
        if not any(store.profile for store in chosen):
            raise click.ClickException("no sales have been collected, so nothing was written")
        with _drafted(out) as draft:
            counts: _Counts = {}
            for store in chosen:
                if store.profile:
                    inside = "" if choice.is_one_store else f"{store.id}/"
                    tables = StoreExport(tx, store, store.profile, days).tables()
                    counts |= _write_all(draft, {inside + name: tables[name] for name in tables})
            if not choice.is_one_store:
                counts |= _write_all(
                    draft, {"daily-sales": exporting.daily_sales(tx, chosen, days)}
                )
            return counts


@contextmanager
def _drafted(out: Path) -> Iterator[Path]:
    """So that no file is ever half there."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        yield Path(scratch)
        for written in list(Path(scratch).iterdir()):
            shutil.move(written, out)


def _write_all(folder: Path, tables: Mapping[str, Table]) -> _Counts:
    counts = {}
    for name, table in tables.items():
        (path := folder / f"{name}.csv").parent.mkdir(exist_ok=True)
        with path.open("w", encoding=ENCODING, newline="") as file:
            counts[name] = write(file, table)
            file.flush()
            os.fsync(file.fileno())
    return counts
