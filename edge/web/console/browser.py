"""A browser at the console: its sign-in, its forms' proof of origin, and its next message."""

import hmac
import re
import secrets
from functools import partial
from http import HTTPStatus
from urllib.parse import quote, unquote

from flask import Response, g, make_response, redirect, request
from werkzeug.exceptions import Forbidden
from werkzeug.http import dump_cookie

from edge.access.accounts import SIGNED_IN_FOR
from edge.app.site import Site
from edge.core import limits
from edge.core.errors import BadInput
from edge.web.console import forms, refused
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Route

_SECRET, _MESSAGE, _UNDO = "maitre", "maitre-notice", "maitre-undo"


def open_page(site: Site, page: Route, /, **path: str) -> Response:
    g.site, g.login = site, site.login_of(secret())
    if page.roles and not (site.appliance and g.login):
        return see("/sign-in" if site.is_owned else "/setup")
    if page.roles and g.login.role not in page.roles:
        raise Forbidden("A staff login can serve the tables and mark dishes sold out.")
    if page.method == "POST":
        request.max_content_length = _most_bytes(site, page)
        _require_own_form()
    context = RequestContext(site.appliance, g.login) if page.roles and site.appliance else site
    try:
        response = make_response(page.run(context, request, path))
    except forms.Unsettled as clash:
        response = make_response(offload.pages.run(clash.page))
    except BadInput as error:
        if not (again := refused.form_again(error)):
            raise
        response = make_response(again, HTTPStatus.UNPROCESSABLE_ENTITY)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _most_bytes(site: Site, page: Route) -> int | None:
    """None is the usual limit. With no login, only whoever has the first-run code may send more."""
    if page.takes_files and page.roles:
        return limits.UPLOAD_BYTES
    admitted = site.first_run.admitted
    is_admitted = admitted and hmac.compare_digest(admitted.encode(), secret().encode())
    return limits.BACKUP_UPLOAD_BYTES if page.takes_files and is_admitted else None


def wants_a_page() -> bool:
    """Whether a failure is for a person to read, and not a program."""
    return "site" in g or "text/html" in request.headers.get("Accept", "")


def see(path: str, message: str = "", undo: int | range | None = None) -> Response:
    """Sends the browser on to `path`, where the message is shown once.

    `undo` is a change's number in the log, or several. The message then has an Undo button.
    """
    if message:
        g.message, g.undo = message[:400], range(undo, undo + 1) if isinstance(undo, int) else undo
    return make_response(redirect(path, 303))


def take_message() -> str:
    g.message = ""
    return unquote(request.cookies.get(_MESSAGE, ""))


def offered_undo() -> list[str]:
    """With the message: the first and the last change that its button undoes."""
    found = re.fullmatch(r"(\d+)-(\d+)", request.cookies.get(_UNDO, ""))
    return list(found.groups()) if found and _MESSAGE in request.cookies else []


def secret() -> str:
    """A sign-in's token; before that, a random value that only keys the forms."""
    return g.get("secret") or request.cookies.get(_SECRET) or set_secret()


def set_secret(token: str | None = None) -> str:
    g.secret = token or secrets.token_urlsafe(32)
    return str(g.secret)


def csrf_token() -> str:
    return hmac.new(secret().encode(), b"form", "sha256").hexdigest()


def cookie_headers() -> list[tuple[str, str]]:
    # Lax, so that a link from a message opens signed in. No GET changes anything.
    cookie = partial(dump_cookie, httponly=True, samesite="Lax", secure=request.is_secure)
    cookies = [cookie(_SECRET, g.secret, SIGNED_IN_FOR)] if "secret" in g else []
    if g.get("message"):
        cookies.append(cookie(_MESSAGE, quote(g.message)[:3000], 60))
        if g.get("undo") or _UNDO in request.cookies:
            cookies.append(cookie(_UNDO, f"{g.undo[0]}-{g.undo[-1]}" if g.get("undo") else "", 60))
    elif "message" in g and _MESSAGE in request.cookies:
        cookies.append(dump_cookie(_MESSAGE, max_age=0, expires=0))
    return [("Set-Cookie", text) for text in cookies]


def _require_own_form() -> None:
    origin = request.headers.get("Origin")
    is_ours = origin is None or origin.partition("://")[2] == request.host
    given = request.form.get("csrf", "").encode()
    if not (is_ours and hmac.compare_digest(given, csrf_token().encode())):
        raise Forbidden("This form is out of date, or came from another site. Reload the page.")
