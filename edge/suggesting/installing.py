"""Installing a bundle: it must fit the menu, pass its self-test, and not be worse."""

from edge.core.errors import BadInput
from edge.db import Db, changes, restaurant
from edge.menu.sql import menus
from edge.suggesting import self_test, sql
from edge.suggesting.active_model import vet
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import COUNTS, MEMORY, Bundle, Comparison
from edge.suggesting.model.inference import Model
from edge.suggesting.sql import Origin

_GATE_ORDERS = 25_000  # enough to fill the counts' window, and to ask about what came after


def install(
    db: Db, bundle: Bundle, origin: Origin = Origin.BY_HAND, even_if_worse: bool = False
) -> str | None:
    """Gives the id of the model that it replaced, if too few orders were new to compare the two."""
    with db.read() as tx:
        menu = menus.current(tx)
    vet(bundle, menu)
    active = active_model(db)
    rival = active.id if active and active.id != bundle.id else None
    comparisons = _comparisons(db, bundle, active)
    if (lost := gate.defeats(comparisons)) and not even_if_worse:
        raise BadInput(
            "model_worse", "it was not installed, because it is worse. {why}", why=lost[0]
        )
    sql.install(db, bundle.id, bundle.data, origin)
    return None if rival in [comparison.rival for comparison in comparisons] else rival


def defeats(db: Db, bundle: Bundle) -> list[Comparison]:
    """Those for which `install` would refuse it."""
    return gate.defeats(_comparisons(db, bundle, active_model(db)))


def go_back(db: Db, who: str, leaving: str | None = None) -> str:
    """To the model that was active before this one. Gives the log's sentence.

    Doing it twice undoes it, unless the caller names the model that it means to leave.
    """
    if (bundle := _first_to_pass(db, skip=1)) is None:
        raise BadInput("no_earlier_model", "there is no earlier model that can serve")
    with sql.installing(db, bundle.id, bundle.data, Origin.BY_HAND, leaving) as tx:
        what = f"Went back to model {bundle.id}."
        changes.log(tx, restaurant.corrected_now(tx), who, what)
    return what


def active_model(db: Db) -> Model | None:
    """The one that serves, as far as the files show."""
    return Model(bundle) if (bundle := _first_to_pass(db)) else None


def _first_to_pass(db: Db, skip: int = 0) -> Bundle | None:
    with db.read() as tx:
        ids = list(sql.installed(tx).values())[skip:]
    return self_test.first_to_pass(sql.bundle_path(db, id) for id in ids)[0]


def _comparisons(db: Db, bundle: Bundle, active: Model | None) -> list[Comparison]:
    """Those made in training, and new ones on this store's orders.

    A cut-off does not say whose orders a bundle saw, so the new ones ignore the candidate's.
    Having seen them could only flatter it, and a defeat is then all the surer.
    """
    if active and active.id == bundle.id:
        return []
    rivals = {COUNTS, MEMORY, active and active.id}
    trained = [found for found in bundle.manifest.comparisons if found.rival in rivals]
    history = sql.past_orders(db, _GATE_ORDERS)
    return [*gate.compare(Model(bundle), 0, active, history), *trained]
