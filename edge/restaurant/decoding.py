"""JSON into typed values, with errors that name the field."""

import re
from functools import cache
from typing import Any, TypeVar

import msgspec

from edge.errors import BadInput

T = TypeVar("T")

_PATH = re.compile(r" - at `\$\.?([^`]*)`$")
_KEY = re.compile(r"^Object (?:missing required|contains unknown) field `(.*)`$", re.DOTALL)


class Malformed(BadInput):
    """Not JSON at all."""


def decode(data: bytes | msgspec.Raw, shape: type[T], whole: str = "body") -> T:
    """`whole` is the field that an error names when no single key is at fault."""
    try:
        value: T = _decoder(shape).decode(data)  # type: ignore[arg-type]
    except msgspec.ValidationError as error:
        raise _naming_field(error, whole) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Malformed(f"not valid UTF-8 JSON ({error})", whole) from None
    except RecursionError:
        raise Malformed("nested too deeply", whole) from None
    return value


def convert(values: dict[str, Any], shape: type[T]) -> T:
    try:
        return msgspec.convert(values, shape, strict=False, dec_hook=_construct)
    except msgspec.ValidationError as error:
        raise _naming_field(error, "query") from None


@cache
def _decoder(shape: type[Any]) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(shape, dec_hook=_construct)


def _construct(kind: type, value: object) -> object:
    return kind(value)


def _naming_field(error: msgspec.ValidationError, whole: str) -> BadInput:
    message, path = str(error), []
    if at := _PATH.search(message):
        message = message[: at.start()]
        path.append(at[1])
    if key := _KEY.match(message):
        path.append(key[1][:100])
    return BadInput(message[:300], ".".join(filter(None, path)) or whole)
