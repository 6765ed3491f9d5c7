"""How often cars took what they were offered."""

from msgspec import Struct
from sqlite_utils import Database

from edge.store.ledgers import CARS_OF_PERIOD, HAS_OFFERS


class Uptake(Struct, frozen=True):
    """The share of cars that bought a suggested item, and what those items came to a car.

    Suggestions for an empty basket are left out, since what they sell is no add-on.
    Some would have been bought anyway, so neither figure decides the verdict.
    """

    conversion: float
    add_on_sales: float


def by_arm(db: Database, period: int) -> dict[str, Uptake]:
    rows = db.execute(
        f"""SELECT arm, avg(taken NOT NULL), avg(coalesce(taken, 0)) FROM (
                SELECT arm, (
                    SELECT sum(amount) FROM order_lines
                    WHERE serial = orders.serial AND NOT abandoned AND item IN (
                        SELECT value FROM offers, json_each(items)
                        WHERE car = cars.serial AND basket != '[]'
                    )
                ) AS taken FROM {CARS_OF_PERIOD} AND instead_of IS NULL AND {HAS_OFFERS}
            ) GROUP BY arm""",
        {"period": period},
    )
    return {arm: Uptake(conversion, sales) for arm, conversion, sales in rows}
