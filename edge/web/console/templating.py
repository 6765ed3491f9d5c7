"""What every template may use."""

import hashlib
from pathlib import Path
from typing import Any

from flask import Flask, g
from jinja2 import StrictUndefined

from edge.db.values import json_text
from edge.web.console import cookies, formats, messages

STATIC = Path(__file__).parent.with_name("static")
_FILES = sorted(STATIC.iterdir())
# In the path, so that the files can be cached for good, and modules import their own version.
STATIC_URL = f"/static/{hashlib.sha256(b''.join(map(Path.read_bytes, _FILES))).hexdigest()[:12]}"


def configure(app: Flask) -> None:
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= formats.FILTERS | {"json_text": json_text, "worded": messages.worded}
    app.jinja_env.globals |= {
        "static": STATIC_URL,
        "static_files": [f"{STATIC_URL}/{file.name}" for file in _FILES],
        "csrf_token": cookies.csrf_token,
        "take_notice": cookies.take_notice,
    }
    app.context_processor(_about_this_request)


def _about_this_request() -> dict[str, Any]:
    appliance = g.site.appliance if "site" in g else None
    config = appliance.config.current if appliance else None
    return {
        "config": config,
        "periods": appliance.periods.current if appliance else None,
        "restaurant": config.settings.name if config else None,
        "login": g.get("login"),
        "demo": g.site.demo if "site" in g else None,
    }
