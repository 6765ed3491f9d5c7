"""What each arm showed, and how much of it sold."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.db import Tx, values
from edge.experiments.model.arms import AnyPeriod, MenuExperiment
from edge.impressions.sql import sequences
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.reports.sql.outcomes import CARS_OF_PERIOD, SESSIONS_OF_PERIOD, Span

# The oldest cars have lost theirs.
_HAS_IMPRESSIONS = "EXISTS (SELECT 1 FROM offers WHERE car = cars.serial)"
_Rows = Iterator[tuple[list[str], str]]  # the items featured, and those sold as JSON


class Uptake(Struct, frozen=True):
    """How often suggestions are taken.

    Suggestions for an empty basket are left out, since what they sell is no add-on.
    Some would have been bought anyway, so neither figure decides the verdict.
    """

    conversion: Annotated[float, doc("The share of cars that bought a suggested item, 0 to 1.")]
    add_on_sales: Annotated[float, doc("What those items came to, in minor units a car.")]


def uptakes(tx: Tx, period: AnyPeriod, span: Span) -> dict[str, Uptake]:
    rows = tx.execute(
        f"""SELECT arm, avg(taken NOT NULL), avg(coalesce(taken, 0)) FROM (
                SELECT arm, (
                    SELECT sum(amount) FROM order_lines
                    WHERE serial = orders.serial AND NOT abandoned AND item IN (
                        SELECT value FROM offers, json_each(items)
                        WHERE car = cars.serial AND basket != '[]'
                    )
                ) AS taken FROM {CARS_OF_PERIOD} AND instead_of IS NULL AND {_HAS_IMPRESSIONS}
            ) GROUP BY arm""",
        span.of(period),
    )
    return {arm: Uptake(conversion, sales) for arm, conversion, sales in rows}


class Coverage(Struct, frozen=True):
    """How much of the menu an arm features and sells, as shares of its items from 0 to 1."""

    of: Annotated[int, doc("How many of the arm's latest sessions or cars this covers.")]
    featured: Annotated[float, doc("Those that led a category, or were suggested on a board.")]
    sold: Annotated[float, doc("Those that were sold.")]


def coverage(tx: Tx, period: AnyPeriod, arm: str, latest: int, menu: Menu) -> Coverage | None:
    """None once the logs no longer reach back to the period."""
    read = _sessions if isinstance(period.experiment, MenuExperiment) else _cars
    featured: set[str] = set()
    sold: set[str] = set()
    rows = list(read(tx, {**Span().of(period), "arm": arm, "latest": latest}))
    for shown, bought in rows:
        featured.update(shown)
        sold.update(values.from_json(bought, list[str]))
    listed = menu.items.keys()
    shares = (len(items & listed) / max(len(listed), 1) for items in (featured, sold))
    return Coverage(len(rows), *shares) if rows else None


def _sessions(tx: Tx, which: dict[str, object]) -> _Rows:
    rows = tx.execute(
        f"""SELECT sequences.*, (
                SELECT json_group_array(item) FROM session_lines
                WHERE serial = sessions.serial AND NOT abandoned
            ) AS sold
            FROM {SESSIONS_OF_PERIOD} AND sequences.arm = :arm AND instead_of IS NULL
                AND {sequences.IS_WHOLE}
            ORDER BY sequences.rowid DESC LIMIT :latest""",
        which,
    )
    menu = cache(lambda version: menus.by_version(tx, version))
    for row in rows:
        sequence = sequences.from_row(row, menu(row["menu"]))
        (leaders,) = (sequence.first_positions() == 1).nonzero()
        yield [sequence.menu.listings[dish].item for dish in leaders], row["sold"]


def _cars(tx: Tx, which: dict[str, object]) -> _Rows:
    rows = tx.execute(
        f"""SELECT (
                SELECT json_group_array(value) FROM offers, json_each(items) WHERE car = cars.serial
            ), (
                SELECT json_group_array(item) FROM order_lines
                WHERE serial = orders.serial AND NOT abandoned
            )
            FROM {CARS_OF_PERIOD} AND arm = :arm AND instead_of IS NULL AND {_HAS_IMPRESSIONS}
            ORDER BY cars.serial DESC LIMIT :latest""",
        which,
    )
    return ((values.from_json(shown, list[str]), sold) for shown, sold in rows)
