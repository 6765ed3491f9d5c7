"""The Flask factory. It only wires: the routes, the dispatcher, and what every template may use."""

import hashlib
import pkgutil
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from flask import Flask, current_app, g
from jinja2 import StrictUndefined

from edge.app.site import Site
from edge.core import limits
from edge.core.wording import counted, short_list
from edge.db.values import json_text
from edge.menu.model.allergens import Allergen
from edge.menu.model.diets import Diet
from edge.web import api, console
from edge.web.console import browser, formats, messages
from edge.web.http.dispatch import Dispatcher
from edge.web.http.rate_limiter import RateLimiter
from edge.web.http.routes import ROUTES

_STATIC = Path(__file__).with_name("static")
_FILES = sorted(_STATIC.iterdir())
# In the path, so that the files can be cached for good, and modules import their own version.
_STATIC_URL = f"/static/{hashlib.sha256(b''.join(map(Path.read_bytes, _FILES))).hexdigest()[:12]}"

# Importing a module declares its routes.
for package in (api, console):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)


def create_app(site: Site, device_rate: float = limits.DEVICE_CALLS_A_SECOND) -> Flask:
    app = Flask(__name__, static_folder=_STATIC, static_url_path=_STATIC_URL)
    app.config["MAX_CONTENT_LENGTH"] = limits.BODY_BYTES
    _configure_templates(app)
    for route in ROUTES:  # a call has no view here; Flask only learns which methods a path allows
        view = None if route.is_api else partial(browser.open_page, site, route)
        app.add_url_rule(route.rule, f"{route.method} {route.rule}", view, methods=[route.method])
    app.wsgi_app = Dispatcher(site, app, RateLimiter(device_rate))  # type: ignore[method-assign]
    return app


def _configure_templates(app: Flask) -> None:
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= formats.FILTERS | {"json_text": json_text}
    app.jinja_env.filters |= {"worded": messages.worded, "job_line": messages.job_line}
    app.jinja_env.filters |= {"file_problem": messages.file_problem}
    app.jinja_env.filters |= {"counted": counted, "short_list": short_list}
    app.jinja_env.globals |= {
        "Allergen": Allergen,
        "Diet": Diet,
        "static": _STATIC_URL,
        "static_files": [f"{_STATIC_URL}/{file.name}" for file in _FILES],
        "csrf_token": browser.csrf_token,
        "take_message": browser.take_message,
        "offered_undo": browser.offered_undo,
        "zip": zip,
    }
    app.context_processor(_about_this_request)


def _about_this_request() -> dict[str, Any]:
    appliance = g.site.appliance if "site" in g else None
    config = appliance.config.current if appliance else None
    return {
        "ui": current_app.jinja_env.get_template("parts.html").module,
        "config": config,
        "periods": appliance.periods.current if appliance else None,
        "restaurant": config.settings.name if config else None,
        "is_head_office": bool(appliance and appliance.head_office.is_here),
        "is_only_office": bool(appliance and appliance.is_only_office),
        "has_chain_menu": bool(appliance and appliance.has_chain_menu.current),
        "login": g.get("login"),
        "demo": g.site.demo if "site" in g else None,
    }
