"""What a call of the API may return, and how that or a failure becomes an answer."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Generic, NamedTuple, TypeVar

import msgspec
from flask import render_template
from werkzeug import Request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, TooManyRequests

from edge.core import limits
from edge.core.decoding import Malformed, doc
from edge.core.errors import BadInput, MaitreError, NotFound, NotSetUp, SlowDown
from edge.web.console.messages import sentence

_FOR_GOOD = "private, max-age=31536000, immutable"
_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
CODES = {
    400: "malformed",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    422: "invalid",
    429: "slow_down",
    500: "internal",
    503: "try_again",
}
_STATUSES = (Malformed, 400), (NotFound, 404), (BadInput, 422), (SlowDown, 429), (NotSetUp, 503)
_FIELDS = {400: "body", 401: "Authorization", 403: "Authorization", 404: "path", 405: "method"}
_HEADERS = {401: [("WWW-Authenticate", "Bearer")], 503: [("Retry-After", "2")]}
_FOR_PEOPLE = {
    404: "There is no such page.",
    413: f"That is too much at once. Files may come to {limits.UPLOAD_BYTES // 2**20} MB.",
    500: "The appliance failed; its log has the details.",
    503: "The appliance cannot save just now. Try again; if it goes on, its disk may be full.",
}
T = TypeVar("T")

log = logging.getLogger(__name__)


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


class Problem(msgspec.Struct):
    """What went wrong."""

    code: Annotated[str, doc("A fixed word for the status, such as `invalid`.")]
    message: Annotated[str, doc("English for a developer. Its wording may change.")]
    field: Annotated[str | None, doc("The input at fault, such as `basket[1]`. Null if none is.")]


class Failure(msgspec.Struct):
    """The body of every error."""

    error: Annotated[Problem, doc("What went wrong.")]


def answer_to(error: Exception, as_page: bool) -> Answer:
    status, message, field = _explain(error)
    if as_page:
        text = _FOR_PEOPLE.get(status, message)
        if isinstance(error, BadInput | SlowDown):
            text = sentence(error)
        page = render_template("failure.html", status=status, message=text)
        answer = Answer(page.encode(), status, [("Content-Type", "text/html; charset=utf-8")])
    else:
        answer = as_json(Failure(Problem(CODES.get(status, "failed"), message, field)), status)
    match error:
        case SlowDown(wait_s=seconds) | TooManyRequests(retry_after=seconds):
            answer.headers.append(("Retry-After", str(seconds)))
        case MethodNotAllowed(valid_methods=methods):
            answer.headers.append(("Allow", ", ".join(methods or ())))
    answer.headers.extend(_HEADERS.get(status, ()))
    return answer


def _explain(error: Exception) -> tuple[int, str, str | None]:
    match error:
        case MaitreError() if statuses := [s for kind, s in _STATUSES if isinstance(error, kind)]:
            return statuses[0], str(error), error.field
        case MaitreError():
            log.error("%s", error)
            return 503, "the appliance cannot use its database now; send this again later", None
        case HTTPException(code=413):
            return 413, f"body: larger than the limit of {limits.BODY_BYTES} bytes", "body"
        case HTTPException(code=int(status)):
            return status, error.description or error.name, _FIELDS.get(status)
    log.error("A request failed", exc_info=error)
    return 500, "the appliance failed; its log has the details", None
