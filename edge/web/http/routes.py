"""One declaration gives a route its path, roles, input shapes, thread pool and OpenAPI entry.

A view takes a `RequestContext`, or the `Site` if it is public. Its other annotations say what else:
`body` is decoded from JSON, `query` from the query string, and a page's `form` from its fields.
`request` is the request itself, and any other name is from the path.

The path tells a call of the API, which needs a token, from a page, which needs a login.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypeVar, cast, get_origin, get_type_hints

import msgspec
from gunicorn.http.errors import ParseException
from msgspec import Meta
from werkzeug import Request
from werkzeug.exceptions import RequestEntityTooLarge, ServiceUnavailable
from werkzeug.wsgi import get_content_length

from edge.access.model import Device, Login, Role
from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.bills.staff import Staff
from edge.core import limits
from edge.core.decoding import Malformed, Strict, convert, decode, doc
from edge.experiments.service import Periods
from edge.menu.service import Editor
from edge.menu.snapshot import MenuConfig
from edge.web.http import offload

T = TypeVar("T")
View = TypeVar("View", bound=Callable[..., Any])

Serial = Annotated[int, Meta(ge=1, le=2**53)]  # a stored row's number

ANY_ROLE = tuple(Role)
API_PATHS = ("/v1/", "/openapi.json", "/healthz", "/readyz", "/metrics")
_NOT_FROM_THE_PATH = ("context", "site", "body", "query", "form", "request", "return")
# It must not get a 4xx, which tells the client not to send it again.
_CUT_OFF = "the body did not arrive whole; send it again"


class Older(Strict, frozen=True):
    before: Annotated[Serial | None, doc("For older ones: the last serial seen.")] = None


class RequestContext(NamedTuple):
    """The caller is a device in a call of the API, and a login on a page."""

    appliance: Appliance
    caller: Device | Login

    @property
    def device(self) -> Device:
        return cast(Device, self.caller)

    @property
    def login(self) -> Login:
        return cast(Login, self.caller)

    @property
    def who(self) -> str:
        """The name for the change log."""
        return self.caller.name

    @property
    def config(self) -> MenuConfig:
        return self.appliance.config.current

    @property
    def periods(self) -> Periods:
        return self.appliance.periods.current

    def edit(self, change: Callable[[Editor], T]) -> T:
        return self.appliance.edit(self.who, change)

    def act(self, change: Callable[[Staff], T]) -> T:
        return self.appliance.floor.act(self.who, change)


@dataclass(frozen=True, eq=False)
class Route:
    method: str
    rule: str
    roles: tuple[Role, ...]
    view: Callable[..., Any]
    pool: offload.Pool | None
    takes_files: bool
    documented_body: Any

    @property
    def is_api(self) -> bool:
        return self.rule.startswith(API_PATHS)

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.view, include_extras=True)

    @cached_property
    def path_shape(self) -> type[msgspec.Struct]:
        fields = [hint for hint in self.hints.items() if hint[0] not in _NOT_FROM_THE_PATH]
        return msgspec.defstruct("Path", fields)

    def run(self, context: RequestContext | Site, request: Request, path: Mapping[str, str]) -> Any:
        """The input is read on the event loop, so that a slow sender holds no thread."""
        hints = self.hints
        inputs = msgspec.structs.asdict(convert(dict(path), self.path_shape)) if path else {}
        if "query" in hints:
            inputs["query"] = convert(_query(request), hints["query"])
        if "body" in hints:
            inputs["body"] = decode(_body(request), hints["body"])
        if "form" in hints:
            inputs["form"] = convert(_form(request, hints["form"]), hints["form"])
        if "request" in hints:
            inputs["request"] = request
        if self.pool is None:
            return self.view(context, **inputs)
        return self.pool.run(self.view, context, **inputs)


ROUTES: list[Route] = []


def route(
    method: str,
    rule: str,
    *roles: Role,
    pool: offload.Pool | None = None,
    takes_files: bool = False,
    documented_body: Any = None,
) -> Callable[[View], View]:
    """With no roles the route is public. A manager may use every route.

    Without a `pool`, a call runs on the event loop and must not block; a page runs in `pages`.
    `documented_body` is for a batch, whose records are decoded one by one so that a bad one fails
    alone.
    """
    allowed = tuple(dict.fromkeys((*roles, Role.MANAGER))) if roles else ()
    pool = pool or (None if rule.startswith(API_PATHS) else offload.pages)

    def register(view: View) -> View:
        ROUTES.append(Route(method, rule, allowed, view, pool, takes_files, documented_body))
        return view

    return register


def _query(request: Request) -> dict[str, str]:
    """A repeated key is a list, so that no allergen is dropped. `_` only defeats a cache."""
    given = {
        name: ",".join(dict.fromkeys(filter(None, values))) for name, values in request.args.lists()
    }
    return {name: value for name, value in given.items() if value and name != "_"}


def _form(request: Request, shape: type[msgspec.Struct]) -> dict[str, Any]:
    """An empty field is one left out."""
    sent = request.form if request.method == "POST" else request.args
    return {
        field.name: values if get_origin(field.type) is tuple else values[-1]
        for field in msgspec.structs.fields(shape)
        if (values := list(filter(None, sent.getlist(field.name))))
    }


def _body(request: Request) -> bytes:
    """gunicorn's stream ends where the body does. Werkzeug's layers over it would only be slow."""
    length = get_content_length(request.environ) or 0
    if length > limits.BODY_BYTES:
        raise RequestEntityTooLarge
    try:
        data: bytes = request.environ["wsgi.input"].read(length or limits.BODY_BYTES + 1)
    except OSError:
        raise ServiceUnavailable(_CUT_OFF) from None
    except ParseException:
        raise Malformed("bad_chunks", "its chunks are not valid HTTP", field="body") from None
    if len(data) > limits.BODY_BYTES:
        raise RequestEntityTooLarge
    if len(data) < length:
        raise ServiceUnavailable(_CUT_OFF)
    return data
