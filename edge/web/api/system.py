"""The appliance itself. Liveness and readiness are public, so they say nothing of the business."""

from typing import Annotated, Any, Literal

from msgspec import Struct
from werkzeug.exceptions import ServiceUnavailable

from edge.access.model import Role
from edge.app.site import Site
from edge.core.decoding import doc
from edge.reports.status import StoreStatus, status
from edge.runtime import hang_detector
from edge.sales.sql import refused
from edge.sales.sql.refused import Refused
from edge.web.http import offload, openapi
from edge.web.http.routes import Older, RequestContext, route

REFUSED_A_PAGE = 20


class Alive(Struct):
    """The process answers."""

    status: Annotated[str, doc("Always `ok`.")]


class Ready(Struct):
    """The appliance is serving."""

    status: Annotated[str, doc("`ok`, or `degraded` if it answers but has problems.")]
    problems: Annotated[list[str], doc("What is wrong, in English.")]
    faults: Annotated[list[str], doc("Those problems that are the software's own.")]
    clock: Annotated[Literal["synchronised", "unsynchronised"], doc("By a time server.")]


@route("GET", "/healthz")
def get_health(site: Site) -> Alive:
    """The process answers, and none of its work has hung."""
    if hung := hang_detector.hung():
        raise ServiceUnavailable(f"{' and '.join(hung)} has hung; restart the appliance")
    return Alive("ok")


@route("GET", "/readyz")
def get_readiness(site: Site) -> Ready:
    """503 until the model and the learning windows are loaded."""
    if not (appliance := site.open()).is_warm:
        raise ServiceUnavailable("still loading the model and the recent history")
    problems = appliance.problems
    return Ready(
        "degraded" if problems else "ok",
        problems,
        appliance.faults,
        "synchronised" if appliance.clock.is_synchronised else "unsynchronised",
    )


class RefusedPage(Struct):
    """A page of the refused uploads."""

    records: Annotated[list[Refused], doc("Up to 20, newest first.")]
    dropped: Annotated[dict[str, int], doc("By device name, how many were deleted for room.")]


@route("GET", "/v1/status", Role.MANAGER, pool=offload.management)
def get_status(context: RequestContext) -> StoreStatus:
    """Counts, revenue and the installed model, as `maitre status --json` gives them."""
    return status(context.appliance.db)


@route("GET", "/v1/refused", Role.MANAGER, pool=offload.management)
def get_refused(context: RequestContext, query: Older) -> RefusedPage:
    """Conflicting and rejected uploads, newest first. `before` takes the last serial seen."""
    with context.appliance.db.read() as tx:
        return RefusedPage(refused.newest(tx, query.before, REFUSED_A_PAGE), refused.dropped(tx))


@route("GET", "/openapi.json")
def get_openapi(site: Site) -> dict[str, Any]:
    """This document."""
    return openapi.document()
