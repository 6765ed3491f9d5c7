"""The form “How to read the file”: what it offers, and what a sent one says."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from werkzeug.datastructures import MultiDict

from edge.core.decoding import convert
from edge.core.errors import BadInput
from edge.importing.tabular.options import Options
from edge.importing.uploads.answers import Answers, Kind

if TYPE_CHECKING:
    from edge.importing.uploads.preview import Preview

COLUMN, NO_COLUMN = "column.", "-"  # a field's input is `column.item`
KINDS = {
    Kind.ORDERS: "Sales",
    Kind.MENU: "A menu",
    Kind.WEATHER: "Past weather",
    Kind.SESSIONS: "Tablets' sessions, from an export of Maitre's",
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Windows, Western Europe and the Americas",
    "cp1250": "Windows, Central Europe",
    "cp1257": "Windows, Baltic",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp1255": "Windows, Hebrew",
    "cp1256": "Windows, Arabic",
    "cp1258": "Windows, Vietnamese",
    "cp874": "Windows, Thai",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese (Big5)",
    "mac_roman": "Old Mac",
    "cp850": "DOS, Western Europe",
    "utf-16-le": "Unicode text (UTF-16)",
}
# For each kind, the fields that most files need, and the others.
FIELDS: dict[Kind, tuple[dict[str, str], dict[str, str]]] = {
    Kind.ORDERS: (
        {"order": "Order number", "item": "Item", "quantity": "Quantity", "price": "Price"}
        | {"date": "Date", "time": "Time"},
        {"category": "Category", "size": "Size", "item-id": "Item's code", "status": "Status"}
        | {"void": "Void mark", "discount": "Discount", "total": "Line total", "tax": "Tax"}
        | {"location": "Location", "till": "Till", "zone": "Time zone", "event": "Sale or refund"}
        | {"payment-status": "Payment status", "type": "Type of line"},
    ),
    Kind.MENU: (
        {"item": "Name", "price": "Price", "category": "Category", "size": "Size"},
        {"item-id": "Item's code", "description": "Description", "allergens": "Allergens"}
        | {"cost": "Cost", "kcal": "Calories", "sellable": "For sale", "archived": "Hidden"},
    ),
    Kind.WEATHER: (
        {"date": "Date", "time": "Time", "temperature": "Temperature", "precipitation": "Rain"},
        {"weather": "Conditions", "cloud": "Cloud cover"},
    ),
    Kind.SESSIONS: ({}, {}),
}


def label(kind: Kind, field: str) -> str:
    first, more = FIELDS[kind]
    return (first | more).get(field) or field.replace("-", " ").capitalize()


def column_names(headings: list[str]) -> list[str]:
    """By which each column is chosen: its heading, or its number where that would not do."""
    return [
        heading if heading not in ("", NO_COLUMN) and headings.count(heading) == 1 else str(number)
        for number, heading in enumerate(headings, 1)
    ]


def chosen_columns(options: Options) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for field, heading in options.columns:
        chosen.setdefault(field, []).append(heading or NO_COLUMN)
    return chosen


def changed(shown: "Preview", sent: MultiDict[str, str]) -> Answers:
    """Only what was sent changes. An empty value takes an answer back."""
    before, names = shown.answers, column_names(shown.headings)
    said = {name: values[-1] for name, values in sent.lists()}
    if said.get("kind", before.kind) != (before.kind or said.get("kind")):
        # The rest of that form was about another kind of file.
        kept = Options(before.options.encoding, before.options.sheet)
        return convert({"kind": said["kind"] or None, "options": asdict(kept)}, Answers)
    columns = chosen_columns(before.options)
    for name in filter(lambda name: name.startswith(COLUMN), sent):
        field, (first, *joined) = name.removeprefix(COLUMN), sent.getlist(name)
        if any(joined) and not first:  # to the one that was worked out
            first = next((names[at] for at in shown.columns.get(field, ()) if at < len(names)), "")
        columns[field] = list(filter(None, [first, *joined]))
    pairs = [(field, "" if h == NO_COLUMN else h) for field, some in columns.items() for h in some]
    options = _over(asdict(before.options), said) | {"columns": pairs}
    if options.get("encoding", "utf-8") not in ENCODINGS:
        raise BadInput("unlisted_encoding", "Choose one of the listed encodings.")
    own = {"kind": before.kind, "overwrite": before.overwrite, "missing": before.missing}
    return convert(_over(own, said) | {"options": options}, Answers)


def _over(before: dict[str, Any], said: dict[str, str]) -> dict[str, Any]:
    merged = {name: said.get(name, value) for name, value in before.items()}
    return {name: value for name, value in merged.items() if value != ""}
