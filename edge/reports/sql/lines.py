"""The lines of many sessions or orders, and the menus that they were picked from."""

from collections.abc import Iterator

import numpy as np

from edge.db import Tx, values
from edge.experiments.model.mix import Lines, Picks
from edge.experiments.model.outcomes import Numbers, Outcomes
from edge.experiments.model.targets import Target
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.sales.sql.sales import Kind

_BLOCK = 500  # records
_MOST_MENUS = 12


def picks(tx: Tx, kind: Kind, outcomes: Outcomes, money: Target) -> Picks:
    served = _menus(tx, outcomes.serials if kind == "session" else outcomes.serials[:0])
    return Picks.of(outcomes, of_records(tx, kind, outcomes.serials), served, money)


def of_records(tx: Tx, kind: Kind, serials: Numbers) -> Iterator[Lines]:
    """A column as JSON reaches Python several times sooner than its rows would."""
    sql = f"""SELECT json_group_array(key), json_group_array(item), json_group_array(quantity),
                  json_group_array(amount)
              FROM json_each(?) CROSS JOIN {kind}_lines ON serial = value"""
    for start in range(0, len(serials), _BLOCK):
        span = slice(start, start + _BLOCK)
        columns = tx.execute(sql, [values.json_text(serials[span].tolist())]).fetchone()
        yield Lines(span, *(values.from_json(column, list) for column in columns))


def _menus(tx: Tx, sessions: Numbers) -> Iterator[Menu]:
    """Those of a few sessions spread over the time, the latest first, and then today's."""
    sql = "SELECT menu FROM sessions JOIN sequences ON sequences.id = sequence_id WHERE serial = ?"
    places = np.linspace(len(sessions) - 1, 0, min(_MOST_MENUS, len(sessions)), dtype=int)
    versions = (row[0] for serial in sessions[places].tolist() for row in tx.execute(sql, [serial]))
    yield from (menus.by_version(tx, version) for version in dict.fromkeys(versions))
    yield menus.current(tx)
