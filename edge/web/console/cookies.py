"""A browser's one secret, its forms' proof of where they came from, and its next notice."""

import hmac
import secrets
from urllib.parse import quote, unquote

from flask import Response, g, request
from werkzeug.exceptions import Forbidden

from edge.access.accounts import SIGNED_IN_FOR

_SECRET, _NOTICE = "maitre", "maitre-notice"


def secret() -> str:
    """A sign-in's token; before that, a random value that only keys the forms."""
    if not (found := g.get("secret") or request.cookies.get(_SECRET)):
        found = set_secret()
    return str(found)


def set_secret(token: str | None = None) -> str:
    g.secret = token or secrets.token_urlsafe(32)
    return str(g.secret)


def csrf_token() -> str:
    return hmac.new(secret().encode(), b"form", "sha256").hexdigest()


def require_own_form() -> None:
    origin = request.headers.get("Origin")
    is_ours = origin is None or origin.partition("://")[2] == request.host
    given = request.form.get("csrf", "").encode()
    if not (is_ours and hmac.compare_digest(given, csrf_token().encode())):
        raise Forbidden("This form is out of date, or came from another site. Reload the page.")


def tell(message: str) -> None:
    g.notice = message[:400]


def take_notice() -> str:
    g.notice = ""
    return unquote(request.cookies.get(_NOTICE, ""))


def with_cookies(response: Response) -> Response:
    # Lax, so that a link from a message opens signed in. No GET changes anything.
    flags = {"httponly": True, "samesite": "Lax", "secure": request.is_secure}
    if "secret" in g:
        response.set_cookie(_SECRET, g.secret, SIGNED_IN_FOR, **flags)  # type: ignore[arg-type]
    if g.get("notice"):
        response.set_cookie(_NOTICE, quote(g.notice)[:3000], 60, **flags)  # type: ignore[arg-type]
    elif "notice" in g and _NOTICE in request.cookies:
        response.delete_cookie(_NOTICE)
    return response
