"""An experiment that goes by margin needs a menu with costs."""

from edge.core.errors import BadInput
from edge.db import Tx
from edge.experiments import sql
from edge.experiments.model.arms import BoardExperiment, MenuExperiment
from edge.menu.model.menu import Menu


def require_kept(tx: Tx, before: Menu, after: Menu) -> None:
    """A menu that lacks them already may still be changed, or no cost could be added to it."""
    if after is before or after.has_margins or not before.has_margins:
        return
    tablets = sql.current_period(tx, MenuExperiment).experiment
    board = sql.current_period(tx, BoardExperiment).experiment
    if tablets.needs_costs or board.needs_costs:
        raise BadInput(
            "menu_lacks_costs",
            "an experiment goes by margin, which needs a cost for at least "
            "half of the items; add the costs, or change its settings first",
        )
