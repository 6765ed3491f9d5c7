"""A cell's text, on its way into a spreadsheet and out of one."""

import re

from edge.core.errors import BadCell
from edge.core.wording import normalised

# A spreadsheet that expects another separator starts a new cell at each of these.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = "(?=\\s*['\"=+\\-@\uff1d\uff0b\uff0d\uff20])"
_UNGUARDED = re.compile(f"{_CELL_START}{_FORMULA}|^(?= )")
_GUARDED = re.compile(f"{_CELL_START}'{_FORMULA}|^'(?= )")
_AS_TEXT = re.compile(r"""="([^"]*)"|'(\d+)""")  # how some tills keep an id's zeros
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)

_BLANK = ("", "-", "n/a", "none", "null")
_MISSING = (*_BLANK, "na", "nan", "not rated", "\\n")


def is_blank(cell: str) -> bool:
    """For a name or an id, where `NAN` may well be a bread."""
    return cell.casefold() in _BLANK


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_rounded_id(cell: str) -> bool:
    return bool(_ROUNDED_ID.fullmatch(cell))


def limited(cell: str, most: int) -> str:
    if len(cell) > most:
        raise BadCell("cell_too_long", "is longer than {most:,} characters", most=most)
    return cell


def guarded(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run as a formula, or trim."""
    if text[:1].isalnum() and ";" not in text and text.isprintable():  # most are, and it is quick
        return text
    return _UNGUARDED.sub(r"\1'", text)


def unguarded(cell: str) -> str:
    return _GUARDED.sub(r"\1", cell) if "'" in cell else cell


def cleaned(cell: str) -> str:
    is_plain = cell.isascii() and cell.isprintable() and "'" not in cell and "=" not in cell
    return " ".join((cell if is_plain else _text(cell)).split())


def cleaned_lines(cell: str) -> str:
    return _text(cell).strip()


def _text(cell: str) -> str:
    text = normalised(cell)
    if literal := _AS_TEXT.fullmatch(text.strip()):
        return literal[1] or literal[2] or ""
    return unguarded(text)
