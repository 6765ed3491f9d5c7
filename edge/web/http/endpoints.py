"""One declaration gives an endpoint its route, its roles, its validation and its OpenAPI entry.

A view's annotations say what it takes: `body` is decoded from JSON, `query` from the query
string, `request` is the request itself, and any other name is from the path.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_type_hints

import msgspec
from gunicorn.http.errors import ParseException
from werkzeug import Request
from werkzeug.exceptions import (
    ClientDisconnected,
    RequestEntityTooLarge,
    ServiceUnavailable,
)

from edge.access.model import Device, Role
from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.core import limits
from edge.core.decoding import Malformed, convert, decode
from edge.web.http.answers import Answer, answer_with

View = TypeVar("View", bound=Callable[..., Any])

ANY_ROLE = tuple(Role)


class Call(NamedTuple):
    appliance: Appliance
    device: Device


@dataclass(frozen=True, eq=False)
class Endpoint:
    method: str
    rule: str
    roles: tuple[Role, ...]
    view: Callable[..., Any]
    # For batches, whose records are decoded one by one so that a bad one fails alone.
    documented_body: Any = None

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.view, include_extras=True)

    @cached_property
    def path_shape(self) -> type[msgspec.Struct]:
        others = ("call", "site", "body", "query", "request", "return")
        return msgspec.defstruct("Path", [h for h in self.hints.items() if h[0] not in others])

    def respond(self, caller: Call | Site, request: Request, path: Mapping[str, str]) -> Answer:
        arguments = msgspec.structs.asdict(convert(dict(path), self.path_shape)) if path else {}
        if "query" in self.hints:
            arguments["query"] = convert(_query(request), self.hints["query"])
        if "body" in self.hints:
            arguments["body"] = decode(_body(request), self.hints["body"])
        if "request" in self.hints:
            arguments["request"] = request
        return answer_with(self.view(caller, **arguments), request)


class Endpoints(list[Endpoint]):
    def add(
        self, method: str, rule: str, *roles: Role, documented_body: Any = None
    ) -> Callable[[View], View]:
        """With no roles the endpoint is public. A manager may call every endpoint."""
        allowed = tuple(dict.fromkeys((*roles, Role.MANAGER))) if roles else ()

        def register(view: View) -> View:
            self.append(Endpoint(method, rule, allowed, view, documented_body))
            return view

        return register


def _query(request: Request) -> dict[str, str]:
    """A repeated key is a list, so that no allergen is dropped. `_` only defeats a cache."""
    given = {
        name: ",".join(dict.fromkeys(filter(None, some))) for name, some in request.args.lists()
    }
    return {name: value for name, value in given.items() if value and name != "_"}


def _body(request: Request) -> bytes:
    # A body that stopped half way must not get a 4xx, which tells the client not to send it again.
    cut_off = ServiceUnavailable("the body did not arrive whole; send it again")
    try:
        data = request.get_data(cache=False)
    except ClientDisconnected:
        raise cut_off from None
    except ParseException:
        raise Malformed("its chunks are not valid HTTP", "body") from None
    if len(data) > limits.BODY_BYTES:
        raise RequestEntityTooLarge
    if len(data) < (request.content_length or 0):
        raise cut_off
    return data
