"""Which row is the header, and which field each of its columns holds."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import Notice, notice
from edge.importing.tabular.cells import cleaned
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source, choices, question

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
    # Those that a known till's layout fixes, whatever other headings look alike.
    fixed: Callable[[list[str]], Places] = field(default=lambda cells: {})
    multiline: tuple[str, ...] = ()  # fields whose names begin so keep their line breaks
    never_in_totals: str | None = None  # a row with this field filled in is no footer


class Header(NamedTuple):
    view: str
    line: int  # 0 if the file has none
    cells: list[str]
    places: Places


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """`Order #`, `order_number` and `OrderNumber` are one heading; `Price (GBP)` is `price`."""
    return slug(re.sub(r"[(\[].*[)\]]", "", heading[:200]).replace("#", "number")).replace("-", "")


def fits(source: Source, layout: Layout, options: Options) -> bool:
    return any(_is_whole(header, layout) for header in _best_of_each_view(source, layout, options))


def best_header(source: Source, layout: Layout, options: Options) -> Header:
    """It may lack fields that are required."""
    return _best(_best_of_each_view(source, layout, options), layout)


def fields_in(source: Source, layout: Layout, options: Options) -> set[str]:
    return set(best_header(source, layout, options).places)


def find_header(source: Source, layout: Layout, options: Options) -> Header:
    if unknown := [name for name, _ in options.columns if name not in layout.headings]:
        fields = ", ".join(layout.headings)
        raise BadInput(
            "unknown_column_field", "{name!r} is none of {fields}", name=unknown[0], fields=fields
        )
    found = list(_best_of_each_view(source, layout, options))
    whole = [header.view for header in found if _is_whole(header, layout)]
    if source.has_sheets and len(whole) > 1:
        raise BadInput(
            "ambiguous_sheet",
            "{path}: the sheets {listed} could all be meant",
            path=source.path,
            listed=choices(whole),
        )
    header = _best(found, layout)
    for problem in _problems(header, layout, options):
        raise question(source.path, max(header.line, 1), problem)
    return header


def _best_of_each_view(source: Source, layout: Layout, options: Options) -> Iterator[Header]:
    for view in source.views:
        candidates = []
        for line, row in source.top(view, _WITHIN_LINES):
            if options.no_header:
                line, row = 0, [str(number) for number in range(1, len(row) + 1)]
            cells = [cleaned(cell) for cell in row] + [""] * (_UNHEADED * source.has_sheets)
            candidates.append(Header(view, line, cells, _places(cells, layout, options)))
        yield _best(candidates or [Header(view, 1, [], {})], layout)


def _is_whole(header: Header, layout: Layout) -> bool:
    return bool(header.places) and header.places.keys() >= layout.required


def _best(headers: Iterable[Header], layout: Layout) -> Header:
    def merit(header: Header) -> tuple[bool, int, int]:
        words = sum(cell[:1].isalpha() or not header.line for cell in header.cells)
        return _is_whole(header, layout), len(header.places), words

    return max(headers, key=merit)


def _places(cells: list[str], layout: Layout, options: Options) -> Places:
    places = layout.more(cells) | layout.fixed(cells)
    chosen: Places = {}
    for name, heading in options.columns:
        chosen.setdefault(name, []).extend(columns_called(heading, cells)[:1])
    # A column means one thing, unless it is one of several that are joined.
    taken = {columns[0] for columns in (*places.values(), *chosen.values()) if len(columns) == 1}
    keys = ["" if place in taken else heading_key(cell) for place, cell in enumerate(cells)]
    for name, spellings in layout.headings.items():
        found = [key for key in map(heading_key, spellings) if key in keys]
        if found and name not in chosen and name not in places:
            places[name] = [keys.index(found[0])]
            keys[places[name][0]] = ""
    return {name: columns for name, columns in (places | chosen).items() if columns}


def columns_called(heading: str, cells: list[str]) -> list[int]:
    if heading.isdecimal() and heading not in cells:
        return [int(heading) - 1] if 0 < int(heading) <= len(cells) else []
    exact = [place for place, cell in enumerate(cells) if heading and slug(cell) == slug(heading)]
    alike = [p for p, c in enumerate(cells) if c and heading_key(c) == heading_key(heading)]
    return exact or alike


def _problems(header: Header, layout: Layout, options: Options) -> Iterator[Notice]:
    headings = list(filter(None, header.cells))
    seen = choices(headings, most=12, width=30) if headings else "no headings"
    for _, heading in options.columns:
        if heading and not columns_called(heading, header.cells):
            yield notice(
                "unknown_heading", "there is no {name!r} among {seen}", name=heading, seen=seen
            )
    missing = [name for name in layout.headings if name in layout.required - {*header.places}]
    if missing:
        name, *more = missing
        others = [notice("missing_too", "{name}", name=other) for other in more] or ""
        why = notice(
            "missing_column", "no {name} column among {seen}", name=name, others=others, seen=seen
        )
        yield why if header.places else notice("missing_header", "{why}", why=why)
    elif not header.places:
        yield notice("no_known_column", "no known column among {seen}", seen=seen)
    yield from _doubts(header, layout, options)


def _doubts(header: Header, layout: Layout, options: Options) -> Iterator[Notice]:
    used = {place for columns in header.places.values() for place in columns}
    spare = {heading_key(c): p for p, c in enumerate(header.cells) if c and p not in used}
    twice = {n for n, at in header.places.items() if heading_key(header.cells[at[0]]) in spare}
    if twice >= {"item", "price"} and not options.columns:
        yield notice(
            "tables_side_by_side", "it has tables side by side; put them one below the other"
        )
    settled = dict(options.columns).keys() | layout.fixed(header.cells).keys()
    for name in layout.headings.keys() & header.places.keys() - settled:
        heading = header.cells[place := header.places[name][0]]
        if (other := spare.get(heading_key(heading))) is not None:
            yield notice(
                "ambiguous_column",
                "{heading!r} and another column could be the {name}",
                heading=heading,
                name=name,
                choices=[place + 1, other + 1],
            )
