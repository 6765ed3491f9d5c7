"""Answers the API's calls in front of Flask, whose contexts and hooks cost more than a poll does.

Flask gets the pages, and whatever matches no call, so it gives the 404s, 405s and preflights.
"""

import time
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request
from werkzeug.exceptions import Forbidden, HTTPException, Unauthorized
from werkzeug.routing import Map, Rule

from edge.app.site import Site
from edge.core import limits
from edge.web.http import failures, metrics, security
from edge.web.http.endpoints import Call, Endpoint, Endpoints
from edge.web.http.rate_limiter import RateLimiter

_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


class _Request(Request):
    # Werkzeug cuts a chunked body at this size without a word; the extra byte shows that it did.
    max_content_length = limits.BODY_BYTES + 1


class Api:
    def __init__(
        self, site: Site, endpoints: Endpoints, pacer: RateLimiter, rest: WSGIApplication
    ) -> None:
        self._site, self._pacer, self._rest = site, pacer, rest
        self._plain = {(one.method, one.rule): one for one in endpoints if "<" not in one.rule}
        rules = [
            Rule(one.rule, endpoint=one, methods=[one.method])
            for one in endpoints
            if "<" in one.rule
        ]
        self._routes = Map(rules).bind("")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, request = time.perf_counter(), _Request(environ, populate_request=False)
        if (found := self._route(request)) is None:
            return self._rest(environ, start_response)
        endpoint, path = found
        try:
            caller = self._call(endpoint, request) if endpoint.roles else self._site
            body, status, headers = endpoint.respond(caller, request, path)
        except Exception as error:
            body, status, headers = failures.answer_to(error)
        headers += security.for_the_api(environ.get("HTTP_ORIGIN"), self._site.origins)
        if status != HTTPStatus.NOT_MODIFIED:
            headers.append(("Content-Length", str(len(body))))
        metrics.note_request(endpoint.rule, status, time.perf_counter() - began)
        start_response(_STATUS_LINES[status], headers)
        return [] if request.method == "HEAD" else [bytes(body)]

    def _route(self, request: Request) -> tuple[Endpoint, Mapping[str, str]] | None:
        method = "GET" if request.method == "HEAD" else request.method
        if endpoint := self._plain.get((method, request.path)):
            return endpoint, {}
        try:
            return self._routes.match(request.path, method)
        except HTTPException:
            return None

    def _call(self, endpoint: Endpoint, request: Request) -> Call:
        scheme, _, token = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        known = self._site.open().access.current.device_with(token.strip())
        self._pacer.admit(known.id if known else request.remote_addr)
        if scheme.lower() != "bearer" or known is None:
            raise Unauthorized("send `Bearer TOKEN`, with a current token from `maitre device add`")
        (appliance := self._site.open()).presence.note(known.id)
        if known.role not in endpoint.roles:
            roles = " or ".join(endpoint.roles)
            raise Forbidden(f"this call needs the role {roles}, and this token's is {known.role}")
        return Call(appliance, known)
