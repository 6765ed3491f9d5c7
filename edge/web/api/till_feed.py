"""Setting up the feed from a drive-thru's till, and seeing what it has heard."""

from edge.access.model import Role
from edge.tills.model.setup import FeedSetup
from edge.tills.model.status import FeedStatus
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


@route("GET", "/v1/till-feed", Role.MANAGER)
def get_till_feed(context: RequestContext) -> FeedStatus:
    """The feed's set-up, each terminal's last message, and what went wrong."""
    return context.appliance.feed.status


@route("PUT", "/v1/till-feed", Role.MANAGER, pool=offload.management)
def put_till_feed(context: RequestContext, body: FeedSetup) -> FeedStatus:
    """Replace the feed's set-up. It holds from the answer on."""
    return context.appliance.feed.save(context.who, lambda _: body)
