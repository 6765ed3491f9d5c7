"""`maitre export`."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import click

from edge.cli import options
from edge.core.wording import counted
from edge.db import Db
from edge.importing.export import ENCODING, Export, Row, write
from edge.menu.pictures import PHOTO_FOLDER, exported_name
from edge.menu.sql import photos


@click.command()
@click.option("--out", required=True, type=options.FOLDER)
@click.option("--from", "first", type=options.DAY, help="The first business day.")
@click.option("--to", "last", type=options.DAY, help="The last business day.")
@options.data
def export(out: Path, first: datetime | None, last: datetime | None, folder: Path) -> None:
    """Write the menu, orders, sessions and what was shown as CSV files, into a new folder."""
    if out.exists() and any(out.iterdir()):
        raise click.ClickException(f"--out: {out} is not empty; name a new folder")
    if first and last and first > last:
        raise click.ClickException("--from: it is after --to")
    days = (day.date() if day and 1 < day.year < 9999 else None for day in (first, last))
    with Db(folder) as db, db.read() as tx:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out) as scratch:  # so that no file is ever half there
            draft, export = Path(scratch), Export(tx, *days)
            counts = {name: _write(draft / f"{name}.csv", t) for name, t in export.tables().items()}
            for id in {item.photo for item in export.menu.items.values() if item.photo}:
                (draft / PHOTO_FOLDER).mkdir(exist_ok=True)
                (draft / exported_name(id)).write_bytes(photos.jpeg(tx, id))
            for written in list(draft.iterdir()):
                shutil.move(written, out)
    for name, rows in counts.items():
        click.echo(f"{out / name}.csv: {counted(rows, 'row')}")


def _write(path: Path, table: Iterable[Row]) -> int:
    with path.open("w", encoding=ENCODING, newline="") as file:
        rows = write(file, table)
        file.flush()
        os.fsync(file.fileno())
    return rows
