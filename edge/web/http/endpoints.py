"""TRANSITION: the names that two modules of the API still import."""

from typing import Any

from edge.web.http.routes import ANY_ROLE, RequestContext, route

__all__ = ["ANY_ROLE", "Call", "Endpoints"]
Call = RequestContext


class Endpoints:
    add = staticmethod(route)

    def __init__(self, *_: Any) -> None: ...
