"""The orders that models learn from, and the installed bundles, which are files in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from edge.core.errors import BadInput, Outdated
from edge.core.settings import now
from edge.db import Db, Tx, files, restaurant, values
from edge.menu.sql import menus
from edge.sales.sql import orders
from edge.suggesting.model.history import History, PastBasket
from edge.weather import sql as weather_sql

FOLDER = "models"
MAX_ORDERS = 200_000
KEPT = 5  # and the latest release, however old
_FORGET_OLD = """
    DELETE FROM models WHERE serial NOT IN (SELECT serial FROM models ORDER BY serial DESC LIMIT ?)
    AND serial IS NOT (SELECT max(serial) FROM models WHERE is_release) RETURNING id"""


class Origin(Enum):
    BY_HAND = auto()
    UNATTENDED = auto()
    RELEASE = auto()  # from head office


def past_orders(db: Db, limit: int = MAX_ORDERS) -> History:
    """Each joined to its weather."""
    with db.read() as tx:
        settings, items = restaurant.settings(tx), menus.known_items(tx)
        records = weather_sql.PastWeather(tx, settings)
        past = (
            PastBasket.of(order, items, settings, records.at(order.at, order.business_day))
            for order in orders.history(tx, limit)
        )
        return History([basket for basket in past if basket.items], menus.current(tx))


def bundle_path(db: Db, model: str) -> Path:
    return db.folder / FOLDER / f"{model}.bundle"


def install(db: Db, model: str, bundle: bytes, origin: Origin = Origin.BY_HAND) -> None:
    with installing(db, model, bundle, origin):
        pass


@contextmanager
def installing(
    db: Db, model: str, bundle: bytes, origin: Origin, replacing: str | None = None
) -> Iterator[Tx]:
    """What the block writes is committed together with the change of model."""
    # The file comes first, so that the database never names one that a power cut took.
    files.make_private_folder(bundle_path(db, model).parent)
    files.write_durably(bundle_path(db, model), bundle)
    with db.write() as tx:
        if replacing not in (None, active(tx)):
            raise Outdated("model_changed", "The model has changed since you opened the page.")
        if origin is Origin.UNATTENDED:
            require_no_release(tx)
        row = {"id": model, "installed_at": values.time_text(now())}
        from_office = origin is Origin.RELEASE or is_release(tx, model)
        values.insert(tx, "models", row | {"is_release": from_office}, "REPLACE")
        old = tx.execute(_FORGET_OLD, [KEPT]).fetchall()
        restaurant.setup_changed(tx)
        yield tx
    for (id,) in old:
        bundle_path(db, id).unlink(missing_ok=True)


def withdraw(tx: Tx, model: str) -> None:
    """If it was the active one, the one installed before it takes its place."""
    tx.execute("DELETE FROM models WHERE id = ?", [model])
    restaurant.setup_changed(tx)


def require_no_release(tx: Tx) -> None:
    if release := active_release(tx):
        raise BadInput(
            "release_stays", "Model {id} is a release from head office, so it stays.", id=release
        )


def installed(tx: Tx) -> dict[int, str]:
    """Model ids by install number, the active one first."""
    return dict(tx.execute("SELECT serial, id FROM models ORDER BY serial DESC").fetchall())


def active(tx: Tx) -> str | None:
    return next(iter(installed(tx).values()), None)


def is_release(tx: Tx, model: str) -> bool:
    return bool(tx.execute("SELECT 1 FROM models WHERE id = ? AND is_release", [model]).fetchone())


def active_release(tx: Tx) -> str | None:
    """The active model's id, if it came from head office."""
    return model if (model := active(tx)) and is_release(tx, model) else None
