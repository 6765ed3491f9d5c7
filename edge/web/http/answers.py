"""What a call of the API may return, and how that becomes an answer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import msgspec
from werkzeug import Request

T = TypeVar("T")

_FOR_GOOD = "private, max-age=31536000, immutable"
_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"


class Answer(NamedTuple):
    """In the order of a Flask response's arguments."""

    body: bytes | Iterable[bytes]
    status: int
    headers: list[tuple[str, str]]


@dataclass(frozen=True)
class Tagged(Generic[T]):
    """An answer with an ETag. It is built only if the client does not have it already."""

    etag: str
    build: Callable[[], T]


class Jpeg(bytes):
    """An answer that is a picture, and never changes."""


class Exposition(bytes):
    """An answer in Prometheus's text format."""


def answer_with(result: object, request: Request) -> Answer:
    match result:
        case Tagged():
            etag, sent = f'"{result.etag}"', request.environ.get("HTTP_IF_NONE_MATCH")
            # Most polls send back just what they got, and parsing it costs a tenth of their time.
            is_known = sent and (sent == etag or request.if_none_match.contains_weak(result.etag))
            answer = Answer((), 304, []) if is_known else as_json(result.build())
            answer.headers.extend([("ETag", etag), ("Cache-Control", "private, no-cache")])
            return answer
        case Jpeg():
            return as_picture(bytes(result))
        case Exposition():
            return Answer(bytes(result), 200, [("Content-Type", _PROMETHEUS)])
    return as_json(result)


def as_json(value: object, status: int = 200) -> Answer:
    return Answer(msgspec.json.encode(value), status, [("Content-Type", "application/json")])


def as_picture(jpeg: bytes) -> Answer:
    return Answer(jpeg, 200, [("Content-Type", "image/jpeg"), ("Cache-Control", _FOR_GOOD)])
