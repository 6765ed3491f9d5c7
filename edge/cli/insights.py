"""`maitre insights`."""

from pathlib import Path

import click

from edge.cli import options
from edge.cli.printing import say
from edge.db import restaurant as db_restaurant
from edge.db.database import Db
from edge.importing import insights as importing_insights
from edge.menu.service import Editor
from edge.reviews.model import FILE_BYTES, FILE_NAME, decode


@click.group()
def insights() -> None:
    """Bring what `maitre reviews` and `maitre diners` found into an appliance."""


@insights.command()
@click.argument("file", type=click.Path(True, path_type=Path))
@click.option("--restaurant", help="This one's id or name in the file. `all` is the whole group.")
@options.data
def load(file: Path, restaurant: str | None, folder: Path) -> None:
    """Load an insights.json, or the folder of a fit. No quote is shown until it is approved."""
    with (file / FILE_NAME if file.is_dir() else file).open("rb") as opened:
        found = decode(opened.read(FILE_BYTES + 1))
    with Db(folder) as db, db.write() as tx:
        editor = Editor(tx, options.account(), db_restaurant.corrected_now(tx))
        sentences = importing_insights.load(editor, found, restaurant)
    say(sentences)
