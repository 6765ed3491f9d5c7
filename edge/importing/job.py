"""Imports as jobs, for a command and the console alike. Each gives its summary."""

from pathlib import Path

from edge.core.wording import Notice
from edge.db import Db
from edge.importing import sessions, weather
from edge.importing.menu.service import printable_name
from edge.importing.orders import service as orders_service
from edge.importing.tabular.options import Options


def title(path: Path, dry_run: bool) -> str:
    return f"{'Trying' if dry_run else 'Importing'} {printable_name(path)}"


def of_orders(folder: Path, path: Path, options: Options, dry_run: bool, who: str) -> list[Notice]:
    with Db(folder) as db:
        return orders_service.summary(
            orders_service.import_orders(db, path, options, who=who, dry_run=dry_run)
        )


def of_sessions(folder: Path, path: Path, options: Options, dry_run: bool) -> list[Notice]:
    with Db(folder) as db:
        return sessions.import_sessions(db, path, options, dry_run=dry_run)


def of_weather(folder: Path, path: Path, options: Options, dry_run: bool) -> list[Notice]:
    with Db(folder) as db:
        return weather.summary(weather.import_weather(db, path, options, dry_run=dry_run))
