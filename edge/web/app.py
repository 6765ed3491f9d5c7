"""The Flask factory. It only wires."""

from functools import cache, partial
from typing import Any

from flask import Flask, Response, request

from edge.app.site import Site
from edge.core import limits
from edge.web.api import (
    access,
    bills,
    boards,
    experiments,
    menu,
    reviews,
    rules,
    system,
    tablets,
    weather,
)
from edge.web.console import cookies, templating
from edge.web.console.all_pages import pages
from edge.web.http import metrics, openapi, security
from edge.web.http.dispatch import Api
from edge.web.http.endpoints import Endpoints
from edge.web.http.failures import failure_response
from edge.web.http.rate_limiter import RateLimiter

endpoints = Endpoints(
    endpoint
    for area in (
        menu,
        rules,
        tablets,
        bills,
        boards,
        weather,
        reviews,
        experiments,
        access,
        system,
        metrics,
    )
    for endpoint in area.endpoints
)


@endpoints.add("GET", "/openapi.json")
def get_openapi(site: Site) -> dict[str, Any]:
    """This document."""
    return _document()


@cache
def _document() -> dict[str, Any]:
    return openapi.document(endpoints)


def create_app(site: Site, device_rate: float = limits.DEVICE_CALLS_A_SECOND) -> Flask:
    app = Flask(__name__, static_folder=templating.STATIC, static_url_path=templating.STATIC_URL)
    app.config["MAX_CONTENT_LENGTH"] = limits.BODY_BYTES
    templating.configure(app)
    app.register_error_handler(Exception, failure_response)
    app.before_request(metrics.note_arrival)
    app.after_request(metrics.note_answer)
    app.after_request(partial(_finished, site))
    for endpoint in endpoints:  # with no view, so that Flask knows which methods a path allows
        app.add_url_rule(
            endpoint.rule,
            endpoint.view.__name__,
            methods=[endpoint.method, "OPTIONS"],
            provide_automatic_options=True,
        )
    for page in pages:
        name = f"{page.method} {page.rule}"
        app.add_url_rule(page.rule, name, partial(page.respond, site), methods=[page.method])
    app.wsgi_app = Api(site, endpoints, RateLimiter(device_rate), app.wsgi_app)  # type: ignore[method-assign]
    return app


def _finished(site: Site, response: Response) -> Response:
    if not security.is_api_call():
        cookies.with_cookies(response)
        if request.endpoint == "static" and response.status_code == 200:
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    return security.secured(response, site.origins)
