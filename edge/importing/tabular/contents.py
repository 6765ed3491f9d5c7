"""What a column holds, for files whose headings are in an unknown language."""

import re
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from edge.core.wording import Notice, notice, within
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.sources import Source

MOSTLY = 0.8
AMOUNT = re.compile(r"\D{0,4}?\d{1,7}(?:[.,' ]\d{3})*(?:[.,]\d\d?)?\D{0,4}")
CODE = re.compile(r"(?=.*\d)[A-Za-z0-9_./-]+")

_SURELY_MONEY = re.compile(r"\d[.,]\d\d(?!\d)|[$€£¥₹₩₺₽₪฿₫₱円원]")
_SLUG = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)+")
_LONGEST_NAME = 40  # on average
_HEADER_WITHIN = 10


class Sample(NamedTuple):
    headings: list[str]
    columns: dict[int, list[str]]  # the first cells under each heading, by its place

    def heading(self, place: int) -> str:
        """What a person can name the column by."""
        heading = self.headings[place]
        return heading if self.headings.count(heading) == 1 else str(place + 1)


def sample_of(source: Source, view: str, most: int, line: int | None = None) -> Sample | None:
    """Unless its line is given, the header is the fullest of the first rows, and has only words."""
    numbered = source.top(view, most)
    rows = [[*map(cleaned, row)] for number, row in numbered if number >= (line or 0)]
    top = [sum(map(bool, row)) for row in rows[: 1 if line else _HEADER_WITHIN]]
    if not top or max(top) < 2:
        return None
    headings, *below = rows[top.index(max(top)) :]
    if not line and not all(map(_is_a_heading, filter(None, headings))):
        return None
    below = [row + [""] * len(headings) for row in below if sum(map(bool, row)) > 1]
    places = (place for place, heading in enumerate(headings) if heading)
    return Sample(headings, {place: [row[place] for row in below] for place in places})


def proposal(columns: Mapping[str, str]) -> Notice:
    """Chained, since a list would have semicolons between flags that are to be pasted."""
    (name, heading), *rest = columns.items()
    return notice(
        "proposed_column",
        "the {name} may be {heading!r}{more}",
        name=name,
        heading=heading,
        more=notice("and_proposed", ", {next}", next=proposal(dict(rest))) if rest else "",
    )


def proposed_in(question: Notice) -> dict[str, str]:
    links = (link.params for link in within([question]) if link.code == "proposed_column")
    return {link["name"]: link["heading"] for link in links}


def share(test: Callable[[str], object], cells: Sequence[str]) -> float:
    return fmean(bool(test(cell)) for cell in cells) if cells else 0


def is_money(cells: list[str]) -> bool:
    return share(_SURELY_MONEY.search, cells) > 0.2


def is_text(cells: list[str]) -> bool:
    def is_words(cell: str) -> bool:
        is_other = CODE.fullmatch(cell) or _SLUG.fullmatch(cell) or AMOUNT.fullmatch(cell)
        return any(map(str.isalpha, cell)) and not is_other and "://" not in cell

    is_mark = max(map(len, cells)) == 1 and all(map(str.isascii, cells))
    is_short = fmean(map(len, cells)) <= _LONGEST_NAME
    return share(is_words, cells) >= MOSTLY and is_short and not is_mark


def _is_a_heading(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not cell[0].isdigit()
