"""Ratings on any usual scale, as one to five stars."""

import re
from typing import NamedTuple

from edge.core.errors import BadInput
from edge.importing.tabular.cells import cleaned, is_missing
from edge.importing.tabular.table import Table

_NUMBER = r"\d{1,3}(?:[.,]\d{1,16})?"
_OUT_OF = r"(?:/|out of|of|von|sur|de) ?(?P<top>[1-9]\d{0,2})(?:[.,]0)?"
_UNIT = r"(?:stars?|sterne?|étoiles?|estrellas?|points?|bubbles|[★⭐*])"
_RATING = re.compile(
    rf"(?:rated:? |rating:? )?\+?(?P<value>{_NUMBER})(?:[ -]?{_UNIT})? ?"
    rf"(?:(?P<percent>%)|{_OUT_OF})?(?: {_UNIT})?(?: rating)?"
)
_DRAWN = re.compile("([★⭐*]{1,10})☆{0,9}")
_SPELT = re.compile(r"^(one|two|three|four|five)\b")
_DIGITS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_VERDICTS = {"negative": 1, "neutral": 3, "positive": 5}
_USUAL_TOPS = (5, 10, 100)
_STRAY_SHARE = 0.05


class _Rating(NamedTuple):
    value: float
    top: int | None = None  # where the cell says so


def read_stars(table: Table, out_of: int | None) -> list[float | None]:
    """None for a review with no rating. `out_of` is the top of the scale, if the person said."""
    cells = [cleaned(cell).casefold().replace("\ufe0f", "") for cell in table.column("rating")]
    ratings = [_parse(cell) for cell in cells]
    _account_for_unreadable(table, cells, ratings)
    bare = {i: rating.value for i, rating in enumerate(ratings) if rating and not rating.top}
    top = out_of or _top_of_scale(table, bare)
    for index, rating in enumerate(ratings):
        if rating and rating.value > (its_top := rating.top or top):
            raise table.cell_error(index, "rating", cells[index], f"is over {its_top}; correct it")
    if bare:
        table.notes.append(f"Ratings are read as out of {top}; --out-of changes that.")
    return [_stars(rating.value, rating.top or top) if rating else None for rating in ratings]


def _parse(cell: str) -> _Rating | None:
    if cell in _VERDICTS:
        return _Rating(_VERDICTS[cell], 5)
    if drawn := _DRAWN.fullmatch(cell):
        return _Rating(len(drawn[1]), len(cell) if "☆" in cell else None)
    if not (match := _RATING.fullmatch(_SPELT.sub(lambda word: _DIGITS[word[1]], cell))):
        return None
    top = 100 if match["percent"] else int(match["top"] or 0) or None
    return _Rating(float(match["value"].replace(",", ".")), top)


def _account_for_unreadable(table: Table, cells: list[str], ratings: list[_Rating | None]) -> None:
    """A few are slips. Many mean a notation that is not understood, and would bias the rest."""
    odd = [i for i, cell in enumerate(cells) if not ratings[i] and not is_missing(cell)]
    if not odd:
        return
    first = table.column("rating")[odd[0]]
    if len(odd) > max(1, _STRAY_SHARE * len(cells)):
        remedy = "is not a rating such as 4, 4 stars or 8/10; --column rating= reads none"
        raise table.cell_error(odd[0], "rating", first, remedy)
    table.notes.append(
        f"Ratings not understood, such as {first[:30]!r} in row {table.rows[odd[0]]}: {len(odd):,}."
    )


def _top_of_scale(table: Table, values: dict[int, float]) -> int:
    highest = max(values.values(), default=5)
    if highest in (1, 2) and min(values.values()) == 0:  # liked or not, perhaps with a middle
        return int(highest)
    top = next((top for top in _USUAL_TOPS if highest <= top), _USUAL_TOPS[-1])
    smaller = max((other for other in _USUAL_TOPS if other < top), default=0)
    beyond = [index for index, value in values.items() if value > smaller]
    if smaller and len(beyond) <= max(_STRAY_SHARE * len(values), len(values) > 10):
        raise BadInput(
            f"{table.path}, row {table.rows[beyond[0]]}: the rating is {values[beyond[0]]:g}, but "
            f"nearly all are {smaller} or less; correct it, or pass --out-of {top}"
        )
    return top


def _stars(value: float, top: int) -> float | None:
    if top == 5:
        return max(value, 1) if value else None  # review sites export "not rated" as 0
    lowest = 1 if 2 < top <= 10 else 0
    return 1 + 4 * max(value - lowest, 0) / (top - lowest)
