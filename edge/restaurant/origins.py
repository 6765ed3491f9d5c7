"""Web sites whose pages may call the API."""

import re

from edge.errors import BadInput

_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def origin(typed: str) -> str:
    """As a browser writes it in its `Origin` header."""
    if not (match := _ORIGIN.fullmatch(typed.strip().lower())):
        example = "https://menu.example.com, with no path and no wildcard"
        raise BadInput(f"{typed[:80]!r} is not an origin such as {example}")
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")
