"""The `choice` policy's current rankings, and the warm start that it has from its chain."""

from typing import NamedTuple

from edge.db import Tx, rankings, values
from edge.db.notes import Note
from edge.menu.model.menu import Menu, Ranking
from edge.menu.sql import menus
from edge.sequencing.model.choice.policy import Brief
from edge.sequencing.model.choice.sharing import Summary

KEPT = 500  # far more than the targets, goals and dayparts of one experiment
WARM_START = Note("warm start", Summary)


class CurrentRanking(NamedTuple):
    menu: Menu
    ranking: Ranking


def save_ranking(tx: Tx, brief: Brief, current: CurrentRanking) -> None:
    row = {
        "brief": values.json_text(brief),
        "menu": current.menu.version,
        "ranking": rankings.packed(current.ranking),
    }
    values.insert(tx, "standing_orders", row, "REPLACE")
    sql = "SELECT rowid FROM standing_orders ORDER BY rowid DESC LIMIT ?, 1"
    tx.execute(f"DELETE FROM standing_orders WHERE rowid <= ({sql})", [KEPT])


def all_rankings(tx: Tx) -> dict[Brief, CurrentRanking]:
    """The one saved last comes last."""
    found = {}
    for brief, version, blob in tx.execute("SELECT * FROM standing_orders ORDER BY rowid"):
        current = CurrentRanking(menus.by_version(tx, version), rankings.unpacked(blob))
        found[values.from_json(brief, Brief)] = current
    return found
