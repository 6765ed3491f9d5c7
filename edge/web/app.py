"""The Flask factory. It only wires."""

from functools import cache, partial
from typing import Any

from flask import Flask

from edge.appliance.running import Appliance
from edge.restaurant import limits
from edge.web import boards, experiments, health, management, menu, openapi, rules, tablets, weather
from edge.web.endpoints import Endpoints
from edge.web.failures import failure_response

endpoints = Endpoints(
    endpoint
    for area in (menu, rules, tablets, boards, weather, experiments, management, health)
    for endpoint in area.endpoints
)


@endpoints.add("GET", "/openapi.json")
def get_openapi(appliance: Appliance) -> dict[str, Any]:
    """This document."""
    return _document()


@cache
def _document() -> dict[str, Any]:
    return openapi.document(endpoints)


def create_app(appliance: Appliance) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Werkzeug cuts a chunked body at this size without a word; the extra byte shows that it did.
    app.config["MAX_CONTENT_LENGTH"] = limits.BODY_BYTES + 1
    app.register_error_handler(Exception, failure_response)
    for endpoint in endpoints:
        view = partial(endpoint.respond, appliance)
        app.add_url_rule(endpoint.rule, endpoint.view.__name__, view, methods=[endpoint.method])
    return app
