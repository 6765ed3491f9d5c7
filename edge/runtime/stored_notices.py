"""Notices in a JSON file, so that another process can word them in its own way."""

from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import msgspec

from edge.core.wording import Notice, notice


def encoded(value: object) -> bytes:
    """For a value whose notices are `storable`."""
    return msgspec.json.encode(value, enc_hook=_plain)


def storable(line: Notice) -> Notice:
    """Only its sentence, if that would not come back from JSON, as with a formatted date."""
    sentence = text(line)
    with suppress(ValueError, TypeError, AttributeError, LookupError, OverflowError):
        if str(revived(msgspec.json.decode(encoded(line)))) == sentence:
            return line
    return notice("stored_sentence", "{sentence}", sentence=sentence)


def revived(value: Any) -> Any:
    """JSON does not say which parameters were notices."""
    match value:
        case list():
            return list(map(revived, value))
        case Notice(code, template, params) | {
            "code": code,
            "template": template,
            "params": params,
        }:
            return Notice(code, template, {name: revived(part) for name, part in params.items()})
    return value


def text(value: object) -> str:
    """A file's name need not be UTF-8, but JSON must be."""
    return str(value).encode(errors="replace").decode()


def _plain(value: object) -> object:
    """NumPy's numbers stay numbers, since a template may format them."""
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else text(value)
