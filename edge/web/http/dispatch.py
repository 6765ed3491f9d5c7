"""Every request passes through here, which gives it its error, its headers and its metric.

A call of the API is answered without Flask, whose contexts cost more than a poll does. Flask has
the pages and the static files, and gives the 404s, 405s and preflights.
"""

import time
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
from werkzeug import Request
from werkzeug.exceptions import Forbidden, HTTPException, Unauthorized
from werkzeug.routing import Map, RequestRedirect, Rule

from edge.app.site import Site
from edge.web.console import browser
from edge.web.http import answers, metrics
from edge.web.http.answers import Answer, answer_with
from edge.web.http.rate_limiter import RateLimiter
from edge.web.http.routes import API_PATHS, ROUTES, RequestContext, Route

_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_NO_SNIFFING = "X-Content-Type-Options", "nosniff"
# Another site is never allowed the console.
_FOR_PAGES = _NO_SNIFFING, ("Content-Security-Policy", _POLICY), ("Referrer-Policy", "same-origin")
_FOR_ALLOWED_ORIGINS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-None-Match",
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Expose-Headers": "ETag, Retry-After",
    "Access-Control-Max-Age": "600",
}


class Dispatcher:
    def __init__(self, site: Site, app: flask.Flask, limiter: RateLimiter) -> None:
        self._site, self._app, self._limiter = site, app, limiter
        calls = [route for route in ROUTES if route.is_api]
        self._fixed_paths = {(c.method, c.rule): c for c in calls if "<" not in c.rule}
        rules = [Rule(c.rule, endpoint=c, methods=[c.method]) for c in calls if "<" in c.rule]
        self._other_paths = Map(rules).bind("")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, request = time.perf_counter(), Request(environ, populate_request=False)
        is_api = request.path.startswith(API_PATHS)
        call, path = self._find_call(request)
        with nullcontext() if call else self._app.request_context(environ):
            try:
                if call:
                    context = self._authorise(call, request) if call.roles else self._site
                    answer = answer_with(call.run(context, request, path), request)
                else:
                    answer = self._ask_flask()
            except Exception as error:
                answer = answers.answer_to(error, as_page=not is_api and browser.wants_a_page())
            body, status, headers = answer
            if is_api:
                headers += self._api_headers(environ.get("HTTP_ORIGIN"))
            else:
                headers += [*_FOR_PAGES, *browser.cookie_headers()]
            rule = call or flask.request.url_rule
        if isinstance(body, bytes):
            headers.append(("Content-Length", str(len(body))))
            body = [] if request.method == "HEAD" else [body]
        metrics.note_request(rule.rule if rule else "unknown", status, time.perf_counter() - began)
        start_response(_STATUS_LINES[status], headers)
        return body

    def _find_call(self, request: Request) -> tuple[Route | None, Mapping[str, str]]:
        method = "GET" if request.method == "HEAD" else request.method
        if call := self._fixed_paths.get((method, request.path)):
            return call, {}
        try:
            return self._other_paths.match(request.path, method)
        except HTTPException:
            return None, {}

    def _authorise(self, call: Route, request: Request) -> RequestContext:
        scheme, _, token = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        device = self._site.open().access.current.device_with(token.strip())
        self._limiter.admit(device.id if device else request.remote_addr)
        if scheme.lower() != "bearer" or device is None:
            raise Unauthorized("send `Bearer TOKEN`, with a current token from `maitre device add`")
        (appliance := self._site.open()).presence.note(device.id)
        if device.role not in call.roles:
            roles = " or ".join(call.roles)
            raise Forbidden(f"this call needs the role {roles}, and this token's is {device.role}")
        return RequestContext(appliance, device)

    def _api_headers(self, origin: str | None) -> list[tuple[str, str]]:
        """Another site is never allowed the browser's cookies."""
        allowed = self._site.origins
        headers = [_NO_SNIFFING, ("Vary", "Origin")] if allowed else [_NO_SNIFFING]
        if origin and origin in allowed:
            headers += [*_FOR_ALLOWED_ORIGINS.items(), ("Access-Control-Allow-Origin", origin)]
        return headers

    def _ask_flask(self) -> Answer:
        try:
            response = self._app.make_response(self._app.dispatch_request())
        except RequestRedirect as to_single_slashes:
            response = self._app.make_response(to_single_slashes)
        if flask.request.endpoint == "static" and response.status_code == HTTPStatus.OK:
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        body, _, headers = response.get_wsgi_response(flask.request.environ)
        return Answer(body, response.status_code, headers)
