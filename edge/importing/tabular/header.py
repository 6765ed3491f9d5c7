"""Which row is the header, and which field each of its columns holds."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source

_WITHIN_LINES = 30
_UNHEADED = 14  # a sheet's rows may run on past its header

Places = dict[str, list[int]]  # a field's columns, whose cells are joined if there are several


@dataclass(frozen=True)
class Layout:
    headings: dict[str, tuple[str, ...]]  # for each field, the headings that mean it, best first
    required: frozenset[str] = frozenset()
    # Maitre's own: its cells are exact, it has no footer, and it may have no rows.
    is_exact: bool = False
    # Finds the fields whose names depend on the file, such as one for each language.
    more: Callable[[list[str]], Places] = field(default=lambda cells: {})


class Header(NamedTuple):
    way: str
    line: int  # 0 if the file has none
    cells: list[str]
    places: Places


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """`Order #`, `order_number` and `OrderNumber` are one heading; `Price (GBP)` is `price`."""
    return slug(re.sub(r"[(\[].*[)\]]", "", heading[:200]).replace("#", "number")).replace("-", "")


def fits(source: Source, layout: Layout, options: Options) -> bool:
    return any(_is_whole(header, layout) for header in _best_of_each_way(source, layout, options))


def fields_in(source: Source, layout: Layout, options: Options) -> set[str]:
    return set(
        max(_best_of_each_way(source, layout, options), key=lambda h: _merit(h, layout)).places
    )


def find_header(source: Source, layout: Layout, options: Options) -> Header:
    if unknown := [name for name, _ in options.columns if name not in layout.headings]:
        raise BadInput(f"{unknown[0]!r} is none of {', '.join(layout.headings)}", "--column")
    found = list(_best_of_each_way(source, layout, options))
    whole = [header.way for header in found if _is_whole(header, layout)]
    if source.has_sheets and len(whole) > 1:
        sheets = ", ".join(map(repr, whole))
        raise BadInput(f"{source.path}: the sheets {sheets} could all be meant; pass --sheet NAME")
    header = max(found, key=lambda header: _merit(header, layout))
    for problem in _problems(header, layout, options):
        raise BadInput(f"{source.path}, row {max(header.line, 1)}: {problem}")
    return header


def _best_of_each_way(source: Source, layout: Layout, options: Options) -> Iterator[Header]:
    for way in source.ways:
        candidates = []
        for line, row in source.top(way, _WITHIN_LINES):
            if options.no_header:
                line, row = 0, [str(number) for number in range(1, len(row) + 1)]
            cells = [cleaned(cell) for cell in row] + [""] * (_UNHEADED * source.has_sheets)
            candidates.append(Header(way, line, cells, _places(cells, layout, options)))
        yield max(candidates, key=lambda h: _merit(h, layout), default=Header(way, 1, [], {}))


def _is_whole(header: Header, layout: Layout) -> bool:
    return bool(header.places) and header.places.keys() >= layout.required


def _merit(header: Header, layout: Layout) -> tuple[bool, int, int]:
    words = sum(cell[:1].isalpha() or not header.line for cell in header.cells)
    return _is_whole(header, layout), len(header.places), words


def _places(cells: list[str], layout: Layout, options: Options) -> Places:
    places = layout.more(cells)
    told: Places = {}
    for name, heading in options.columns:
        told.setdefault(name, []).extend(_columns_called(heading, cells)[:1])
    # A column means one thing, unless it is one of several that are joined.
    taken = {some[0] for some in (*places.values(), *told.values()) if len(some) == 1}
    keys = ["" if place in taken else heading_key(cell) for place, cell in enumerate(cells)]
    for name, spellings in layout.headings.items():
        found = [key for key in map(heading_key, spellings) if key in keys]
        if found and name not in told and name not in places:
            places[name] = [keys.index(found[0])]
            keys[places[name][0]] = ""
    found_or_told = places | told
    return {name: some for name, some in found_or_told.items() if some}


def _columns_called(heading: str, cells: list[str]) -> list[int]:
    if heading.isdecimal() and heading not in cells:
        return [int(heading) - 1] if 0 < int(heading) <= len(cells) else []
    exact = [place for place, cell in enumerate(cells) if heading and slug(cell) == slug(heading)]
    alike = [
        p for p, cell in enumerate(cells) if cell and heading_key(cell) == heading_key(heading)
    ]
    return exact or alike


def _problems(header: Header, layout: Layout, options: Options) -> Iterator[str]:
    seen = ", ".join(repr(cell[:30]) for cell in header.cells[:12] if cell)
    for _, heading in options.columns:
        if heading and not _columns_called(heading, header.cells):
            yield f"--column names {heading!r}, but the headings are {seen}"
    if missing := [name for name in layout.headings if name in layout.required - {*header.places}]:
        flags = " ".join(f"--column {name}=HEADING" for name in missing)
        no_header = "" if header.places else ", or --no-header and the columns' numbers"
        yield f"no {missing[0]} column among {seen or 'no headings'}; pass {flags}{no_header}"
    if not header.places:
        yield f"no known column among {seen or 'no headings'}; pass --column FIELD=HEADING"
    yield from _doubts(header, layout, options)


def _doubts(header: Header, layout: Layout, options: Options) -> Iterator[str]:
    used = {place for some in header.places.values() for place in some}
    spare = {heading_key(c): p for p, c in enumerate(header.cells) if c and p not in used}
    twice = {
        name for name, some in header.places.items() if heading_key(header.cells[some[0]]) in spare
    }
    if twice >= {"item", "price"} and not options.columns:
        yield "it has tables side by side; put them one below the other"
    for name in layout.headings.keys() & header.places.keys() - dict(options.columns).keys():
        heading = header.cells[place := header.places[name][0]]
        if (other := spare.get(heading_key(heading))) is not None:
            yield (
                f"{heading!r} and another column could be the {name}; "
                f"pass --column {name}={place + 1} or --column {name}={other + 1}"
            )
