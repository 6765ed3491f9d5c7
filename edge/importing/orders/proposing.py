"""Which columns to read from a sales export whose headings do not name the order or the item."""

import re
from dataclasses import replace
from pathlib import Path

from edge.core.errors import BadInput
from edge.core.wording import notice
from edge.importing.catalogue import Catalogue
from edge.importing.orders import by_content
from edge.importing.orders.columns import LAYOUT
from edge.importing.tabular.contents import MOSTLY, Sample, proposal, sample_of, share
from edge.importing.tabular.header import Header, best_header
from edge.importing.tabular.options import Options
from edge.importing.tabular.sources import Source, choices

SAMPLE_ROWS = 3_000

_PORTIONS = r"\d{1,3}(?:[.,]\d+)? ?[x\u00d7] [^\W\d]"
_ON_A_RECEIPT, _ANOTHER = re.compile(_PORTIONS), re.compile(rf"[,;|] ?{_PORTIONS}")
_COUNT = re.compile(r"(\d\d?([.,]0+)?)?")
_FEWEST_DISHES = 3


def with_columns(source: Source, options: Options, known: Catalogue) -> Options:
    """Unchanged if the headings do, or if nothing in the file looks like sales."""
    header = best_header(source, LAYOUT, options)
    if options.no_header or header.places.keys() >= LAYOUT.required:
        return options
    if not (found := _sample(source, header)):
        return options
    sample, settled = found
    guess = by_content.guess(sample, settled, known)
    chosen, places = dict(options.columns), settled | guess.places
    fields = (field for field in LAYOUT.headings if field in guess.places and field not in chosen)
    columns = {field: sample.heading(guess.places[field]) for field in fields}
    if "item" not in settled:
        _refuse_other_shapes(source.path, sample, places)
    if "item" not in places and "item-id" in places and "order" in places:
        heading = sample.heading(places["item-id"])
        if share(known.items.__contains__, sample.columns[places["item-id"]]) < 0.5:
            raise only_ids(source.path, heading)
        return replace(options, columns=(*options.columns, *columns.items(), ("item", heading)))
    if not (settled.keys() | columns.keys()) >= LAYOUT.required:
        return options
    if guess.is_sure:
        return replace(options, columns=(*options.columns, *columns.items()))
    marks = choices([sample.headings[place] for place in guess.marks])
    raise BadInput(
        "order_columns_in_doubt",
        "{path}: not all its headings are known. By their values, {proposed}.{marks}",
        path=source.path,
        proposed=proposal(columns),
        marks=notice("may_be_marks", " Of {listed}, one may mark void rows.", listed=marks)
        if guess.marks
        else "",
        seen=choices(list(filter(None, sample.headings)), most=12, width=30),
    )


def first_places(header: Header) -> dict[str, int]:
    return {field: places[0] for field, places in header.places.items()}


def only_ids(path: Path, heading: str) -> BadInput:
    return BadInput(
        "only_item_ids",
        "{path}: it names its items only by the ids in {heading}, which the menu does not have; "
        "first import a menu with those ids",
        path=path,
        heading=heading,
    )


def refuse_whole_receipts(path: Path, cells: list[str]) -> None:
    first = cells[:SAMPLE_ROWS]
    if share(_ON_A_RECEIPT.match, first) > MOSTLY and any(map(_ANOTHER.search, first)):
        raise BadInput(
            "whole_receipts",
            "{path}: each row is a whole receipt, such as {cell!r}, with no price for each item; "
            'export the report that has a row for each item, such as "Receipts by item"',
            path=path,
            cell=next(filter(_ANOTHER.search, first))[:60],
        )


def _sample(source: Source, header: Header) -> tuple[Sample, dict[str, int]] | None:
    """With the fields that are settled. One known word in a row does not make it the header."""
    if len(header.places) > 1:
        sample = sample_of(source, header.view, SAMPLE_ROWS, header.line)
    else:
        samples = list(filter(None, (sample_of(source, v, SAMPLE_ROWS) for v in source.views)))
        is_clear = samples and not (source.has_sheets and len(samples) > 1)
        sample = max(samples, key=lambda own: len(own.headings)) if is_clear else None
    if not sample or not any(sample.columns.values()):
        return None
    is_same = header.cells[: len(sample.headings)] == sample.headings
    return sample, first_places(header) if is_same else {}


def _refuse_other_shapes(path: Path, sample: Sample, places: dict[str, int]) -> None:
    for cells in sample.columns.values():
        refuse_whole_receipts(path, cells)
    counts = [
        sample.headings[place]
        for place, cells in sample.columns.items()
        if share(_COUNT.fullmatch, cells) == 1 and {"", "0"} & set(cells) and set(cells) - {"", "0"}
    ]
    if len(counts) >= _FEWEST_DISHES and not {"order", "item"} <= places.keys():
        raise BadInput(
            "column_for_each_dish",
            "{path}: it seems to have a column for each dish, such as {heading!r}, which cannot "
            "be read; export it with a row for each item sold",
            path=path,
            heading=counts[0],
        )
