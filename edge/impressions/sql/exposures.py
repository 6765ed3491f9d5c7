"""The log of what each car was shown."""

from collections.abc import Iterator
from datetime import date, datetime

from edge.db import Tx, values
from edge.impressions.model import Exposure, Impression

MOST_IMPRESSIONS_A_CAR = 50


def save(tx: Tx, impression: Impression, seen_at: datetime) -> None:
    """A car keeps its first arm. An impression that is logged already writes nothing."""
    exposure = impression.exposure
    day = exposure.business_day.isoformat()
    row = exposure._asdict() | {"business_day": day, "seen_at": values.time_text(seen_at)}
    values.insert(tx, "cars", row, "IGNORE")
    shown = map(values.json_text, (impression.basket, impression.items))
    tx.execute(
        """INSERT OR IGNORE INTO offers
           SELECT serial, ?, ?, ? FROM cars WHERE number = ? AND business_day = ?
           AND (SELECT count(*) FROM offers WHERE car = serial) < ?""",
        [*shown, impression.source, exposure.number, day, MOST_IMPRESSIONS_A_CAR],
    )


def between(tx: Tx, first: date | None, last: date | None) -> Iterator[tuple[Impression, datetime]]:
    """Each impression, and when its car first asked."""
    rows = tx.execute(
        """SELECT number, business_day, period, arm, instead_of, basket, items, source, seen_at
           FROM cars JOIN offers ON car = serial WHERE business_day BETWEEN ? AND ?
           ORDER BY serial, json_array_length(basket)""",
        [str(first or date.min), str(last or date.max)],
    )
    for number, day, *arms, basket, items, source, seen_at in rows:
        exposure = Exposure(number, date.fromisoformat(day), *arms)
        shown = [values.from_json(ids, tuple[str, ...]) for ids in (basket, items)]
        yield Impression(exposure, shown[0], shown[1], source), datetime.fromisoformat(seen_at)
