"""The server's side of static/live.js: a poll that finds nothing new renders nothing."""

import secrets
import time
from collections.abc import Callable

from flask import Response, make_response, request

_RUN = secrets.token_hex(4)  # counters begin again at each start
_REDRAW_S = 20  # for the waiting times


def page(render: Callable[[str], str], *state: object) -> Response:
    """`state` is cheap to get, and changes whenever the page would. `render` takes the version."""
    version = f"{_RUN}-{hash((state, time.monotonic() // _REDRAW_S)):x}"
    if request.headers.get("X-Version") == version:
        return Response(status=204)
    return make_response(render(version))
