"""Ratings as people and programs write them, and any usual scale as one to five stars."""

import re
from typing import NamedTuple

from edge.core.errors import BadCell
from edge.core.wording import notice
from edge.importing.tabular.cells import cleaned, is_missing
from edge.importing.tabular.table import Table

NUMBER = r"\d{1,9}(?:[.,]\d{1,20})?(?:e[-+]0\d)?"
_OUT_OF = r"(?:/|out of|of|von|sur|de) ?(?P<top>[1-9]\d{0,2})(?:[.,]0)?"
_UNIT = r"(?:stars?|sterne?|étoiles?|estrellas?|points?|bubbles|[★⭐*])"
_RATING = re.compile(
    rf"(?:rated:? |rating:? )?(?P<value>[-+]?{NUMBER})(?:[ -]?{_UNIT})? ?"
    rf"(?:(?P<percent>%)|{_OUT_OF})?(?: {_UNIT})?(?: rating)?"
)
_DRAWN = re.compile("([★⭐*]{1,10})☆{0,9}")
_SPELT = re.compile(r"^(one|two|three|four|five)\b")
_DIGITS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_VERDICTS = {"negative": 1, "neutral": 3, "positive": 5}
_USUAL_TOPS = (5, 10, 100)
_STRAY_SHARE = 0.05


class Rating(NamedTuple):
    value: float
    top: int | None = None  # where the cell says so


def read_stars(table: Table, out_of: int | None) -> list[float | None]:
    """None for a review with no rating. `out_of` is the top of the scale, if the person said."""
    cells = list(map(cleaned, table.column("rating")))
    # A negative or a long number is on no usual scale, so it counts as not understood.
    ratings = [r if r and 0 <= r.value < 1000 else None for r in map(parse_rating, cells)]
    _account_for_unreadable(table, cells, ratings)
    bare = {i: rating.value for i, rating in enumerate(ratings) if rating and not rating.top}
    top = out_of or _top_of_scale(table, bare)
    for index, rating in enumerate(ratings):
        if rating and rating.value > (its_top := rating.top or top):
            why = notice("rating_over_top", "is over {top}; correct it", top=its_top)
            raise table.cell_error(index, "rating", cells[index], why)
    if bare:
        table.notes.append(notice("rating_scale", "Ratings are read as out of {top}.", top=top))
    return [_stars(rating.value, rating.top or top) if rating else None for rating in ratings]


def parse_rating(cell: str) -> Rating | None:
    if (cell := cell.casefold().replace("\ufe0f", "")) in _VERDICTS:
        return Rating(_VERDICTS[cell], 5)
    if drawn := _DRAWN.fullmatch(cell):
        return Rating(len(drawn[1]), len(cell) if "☆" in cell else None)
    if not (match := _RATING.fullmatch(_SPELT.sub(lambda word: _DIGITS[word[1]], cell))):
        return None
    top = 100 if match["percent"] else int(match["top"] or 0) or None
    return Rating(float(match["value"].replace(",", ".")), top)


def not_a_rating() -> BadCell:
    return BadCell("not_a_rating", "is not a rating such as 4, 4.5, 4 stars or 8/10")


def _account_for_unreadable(table: Table, cells: list[str], ratings: list[Rating | None]) -> None:
    """A few are slips. Many mean a notation that is not understood, and would bias the rest."""
    odd = [i for i, cell in enumerate(cells) if not ratings[i] and not is_missing(cell)]
    if not odd:
        return
    first = table.column("rating")[odd[0]]
    if len(odd) > max(1, _STRAY_SHARE * len(cells)):
        raise table.cell_error(odd[0], "rating", first, not_a_rating())
    table.notes.append(
        notice(
            "odd_ratings",
            "Ratings not understood, such as {cell!r} in row {row}: {count:,}.",
            cell=first[:30],
            row=table.rows[odd[0]],
            count=len(odd),
        )
    )


def _top_of_scale(table: Table, values: dict[int, float]) -> int:
    highest = max(values.values(), default=5)
    if highest in (1, 2) and min(values.values()) == 0:  # liked or not, perhaps with a middle
        return int(highest)
    top = next((top for top in _USUAL_TOPS if highest <= top), _USUAL_TOPS[-1])
    smaller = max((other for other in _USUAL_TOPS if other < top), default=0)
    beyond = [index for index, value in values.items() if value > smaller]
    if smaller and len(beyond) <= max(_STRAY_SHARE * len(values), len(values) > 10):
        why = notice(
            "stray_rating",
            "the rating is {value:g}, but nearly all are {usual} or less; correct it",
            value=values[beyond[0]],
            usual=smaller,
            top=top,
        )
        raise table.question(beyond[0], why)
    return top


def _stars(value: float, top: int) -> float | None:
    if top == 5:
        return max(value, 1) if value else None  # review sites export "not rated" as 0
    lowest = 1 if 2 < top <= 10 else 0
    return 1 + 4 * max(value - lowest, 0) / (top - lowest)
