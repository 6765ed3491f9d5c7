"""The log of what each car was shown."""

from collections.abc import Iterator
from datetime import date, datetime

from edge.db import Tx, values
from edge.impressions.model import Exposure, Impression

MOST_OFFERS_A_CAR = 50


def save(tx: Tx, offer: Impression, seen_at: datetime) -> None:
    """A car keeps its first arm. An offer that is logged already writes nothing."""
    car = offer.car._asdict() | {"business_day": offer.car.business_day.isoformat()}
    values.insert(tx, "cars", car | {"seen_at": values.time_text(seen_at)}, "IGNORE")
    tx.execute(
        """INSERT OR IGNORE INTO offers
           SELECT serial, ?, ?, ? FROM cars WHERE number = ? AND business_day = ?
           AND (SELECT count(*) FROM offers WHERE car = serial) < ?""",
        [
            *map(values.json_text, (offer.basket, offer.items)),
            *(offer.source, car["number"], car["business_day"], MOST_OFFERS_A_CAR),
        ],
    )


def between(tx: Tx, first: date | None, last: date | None) -> Iterator[tuple[Impression, datetime]]:
    """Each offer, and when its car first asked."""
    rows = tx.execute(
        """SELECT number, business_day, period, arm, instead_of, basket, items, source, seen_at
           FROM cars JOIN offers ON car = serial WHERE business_day BETWEEN ? AND ?
           ORDER BY serial, json_array_length(basket)""",
        [str(first or date.min), str(last or date.max)],
    )
    for number, day, *arms, basket, items, source, seen_at in rows:
        car = Exposure(number, date.fromisoformat(day), *arms)
        shown = [values.from_json(ids, tuple[str, ...]) for ids in (basket, items)]
        yield Impression(car, shown[0], shown[1], source), datetime.fromisoformat(seen_at)
