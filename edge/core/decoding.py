"""JSON into typed values, with errors that name the field."""

import re
from datetime import datetime
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from edge.core import limits
from edge.core.errors import BadInput

Id = Annotated[str, Meta(min_length=1, max_length=limits.ID_LENGTH)]
_PATH = re.compile(r" - at `\$\.?([^`]*)`$")
_KEY = re.compile(r"^Object (?:missing required|contains unknown) field `(.*)`$", re.DOTALL)
T = TypeVar("T")


class StatedTime:
    """An ISO 8601 time by a device's own clock, with or without an offset."""

    def __init__(self, text: str) -> None:
        try:
            self.value = datetime.fromisoformat(text)
        except (TypeError, ValueError):
            raise ValueError("Expected an ISO 8601 time such as 2026-03-01T19:30:00") from None
        if not 1900 <= self.value.year <= 2200:
            raise ValueError("Expected a year from 1900 to 2200")

    def __str__(self) -> str:
        return self.value.isoformat()


class Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Input in which a misspelt key is an error."""


class Malformed(BadInput):
    """Not JSON at all."""


def doc(description: str, **constraints: Any) -> Meta:
    """For `Annotated`: what the OpenAPI document says of a field."""
    return Meta(description=description, **constraints)


def decode(data: bytes | msgspec.Raw, shape: type[T], whole: str = "body") -> T:
    """`whole` is the field that an error names when no single key is at fault."""
    try:
        value: T = _decoder(shape).decode(data)  # type: ignore[arg-type]
    except msgspec.ValidationError as error:
        raise _naming_field(error, whole) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Malformed(
            "not_json", "not valid UTF-8 JSON ({why})", field=whole, why=str(error)
        ) from None
    except RecursionError:
        raise Malformed("deep_json", "nested too deeply", field=whole) from None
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
    """msgspec gives the path only in its message."""
    message, path = str(error), []
    if at := _PATH.search(message):
        message = message[: at.start()]
        path.append(at[1])
    if key := _KEY.match(message):
        path.append(key[1][:100])
    field = ".".join(filter(None, path)) or whole
    return BadInput("invalid_value", "{why}", field=field, why=message[:300])
