"""The categories' roles, with a proposal for each."""

from typing import Annotated

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import doc
from edge.menu.model import roles
from edge.menu.model.menu import CategoryRole
from edge.reports.sql import baskets
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class ProposedRole(Struct):
    """One category's role."""

    id: Annotated[str, doc("The category's id.")]
    name: Annotated[str, doc("Its name.")]
    role: Annotated[CategoryRole | None, doc("As the owner confirmed it. Null until then.")]
    proposed: Annotated[CategoryRole, doc("From names, prices and recent sales.")]
    reason: Annotated[str, doc("Why, in English. Its wording may change.")]


class ProposedRoles(Struct):
    """Every category's role."""

    categories: Annotated[list[ProposedRole], doc("In the owner's order.")]


@route("GET", "/v1/roles", Role.MANAGER, pool=offload.management)
def get_roles(context: RequestContext) -> ProposedRoles:
    """Each category's confirmed role, and the one proposed for it."""
    menu = context.config.menu
    proposals = roles.propose(menu, context.appliance.read(baskets.recent))
    pairs = ((category, proposals[category.id]) for category in menu.categories)
    return ProposedRoles(
        [ProposedRole(c.id, c.name, c.role, p.role, str(p.reason)) for c, p in pairs]
    )
