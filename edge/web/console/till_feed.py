"""Setting up the till's feed, beside what it has heard."""

import re

from flask import Response, render_template
from msgspec import Struct, structs

from edge.access.model import Role
from edge.core.decoding import convert
from edge.core.errors import BadInput
from edge.tills.model.setup import USUAL_PORT, FeedSetup
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_PAGE = "/console/devices/till-feed"
_TERMINAL_AND_LANE = re.compile(r"(?:terminal\s*)?(\w+)\s*[=:\s]\s*(?:lane\s*)?([\w-]+)", re.I)


class FeedForm(Struct):
    enabled: bool = False
    addresses: str = ""
    port: int = USUAL_PORT
    lanes: str = ""
    finishing: str = ""
    cancelling: str = ""
    decimals: int | None = None


@route("GET", _PAGE, Role.MANAGER)
def till_feed_page(context: RequestContext) -> str:
    return render_template("console/till_feed.html", feed=context.appliance.feed.status)


@route("POST", _PAGE, Role.MANAGER, pool=offload.management)
def save_till_feed(context: RequestContext, form: FeedForm) -> Response:
    lists = {
        "addresses": " ".join(_entries(form.addresses)).split(),
        "lanes": dict(map(_terminal_and_lane, _entries(form.lanes))),
        "finishing": _entries(form.finishing),
        "cancelling": _entries(form.cancelling),
    }
    typed = convert(structs.asdict(form) | lists, FeedSetup).checked()
    feed = context.appliance.feed.save(context.who, lambda now: forms.merge(typed, now).settled())
    if not feed.setup.enabled:
        return see(_PAGE, "Saved. The feed is off.")
    return see(_PAGE, "Saved." if feed.problem else "Saved. Ring something up on the till.")


def _entries(typed: str) -> list[str]:
    return list(filter(None, map(str.strip, re.split(r"[,;\n]", typed))))


def _terminal_and_lane(entry: str) -> tuple[str, str]:
    if not (found := _TERMINAL_AND_LANE.fullmatch(entry)):
        raise BadInput(
            "bad_terminal_lane",
            "{text!r} is not a terminal and its lane, such as 0 = 1",
            field="lanes",
            text=entry[:40],
        )
    return found[1], found[2]
