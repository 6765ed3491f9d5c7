"""What the appliance holds, for a manager."""

from typing import Annotated

from msgspec import Meta, Struct

from edge.appliance.status import StoreStatus, status
from edge.restaurant.devices import Role
from edge.restaurant.uploads import Strict
from edge.store.refused import Refused
from edge.web import offload
from edge.web.endpoints import Call, Endpoints

REFUSED_A_PAGE = 20

endpoints = Endpoints()


class RefusedQuery(Strict, frozen=True):
    before: Annotated[int, Meta(ge=1, le=2**53)] | None = None


class RefusedPage(Struct):
    records: list[Refused]


@endpoints.add("GET", "/v1/status", Role.MANAGER)
def get_status(call: Call) -> StoreStatus:
    """Counts, revenue and the installed model, as `maitre status --json` gives them."""
    return offload.management.run(status, call.appliance.store)


@endpoints.add("GET", "/v1/refused", Role.MANAGER)
def get_refused(call: Call, query: RefusedQuery) -> RefusedPage:
    """Conflicting and rejected uploads, newest first. `before` takes the last serial seen."""
    page = offload.management.run(
        call.appliance.managing.refused_uploads, query.before, REFUSED_A_PAGE
    )
    return RefusedPage(page)
