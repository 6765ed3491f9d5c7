"""The appliance itself. Liveness and readiness are public, so they say nothing of the business."""

from typing import Any, Literal

from msgspec import Struct
from werkzeug.exceptions import ServiceUnavailable

from edge.access.model import Role
from edge.app.site import Site
from edge.core.decoding import Strict
from edge.reports.status import StoreStatus, status
from edge.runtime import hang_detector
from edge.sales.sql import refused
from edge.sales.sql.refused import Refused
from edge.web.http import offload, openapi
from edge.web.http.routes import RequestContext, Serial, route

REFUSED_A_PAGE = 20


class Alive(Struct):
    status: str


class Ready(Struct):
    """`degraded` means that it answers, but has problems. `faults` are the software's own."""

    status: str
    problems: list[str]
    faults: list[str]
    clock: Literal["synchronised", "unsynchronised"]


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


class RefusedQuery(Strict, frozen=True):
    before: Serial | None = None


class RefusedPage(Struct):
    """`dropped` counts, by device, the older ones that were deleted to make room."""

    records: list[Refused]
    dropped: dict[str, int]


@route("GET", "/v1/status", Role.MANAGER, pool=offload.management)
def get_status(context: RequestContext) -> StoreStatus:
    """Counts, revenue and the installed model, as `maitre status --json` gives them."""
    return status(context.appliance.db)


@route("GET", "/v1/refused", Role.MANAGER, pool=offload.management)
def get_refused(context: RequestContext, query: RefusedQuery) -> RefusedPage:
    """Conflicting and rejected uploads, newest first. `before` takes the last serial seen."""
    with context.appliance.db.read() as tx:
        return RefusedPage(refused.newest(tx, query.before, REFUSED_A_PAGE), refused.dropped(tx))


@route("GET", "/openapi.json")
def get_openapi(site: Site) -> dict[str, Any]:
    """This document."""
    return openapi.document()
