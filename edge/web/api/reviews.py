"""The group's other restaurants."""

from typing import Annotated

from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.decoding import Strict, doc
from edge.reviews.model import NEIGHBOURS, NEIGHBOURS_SHOWN
from edge.reviews.service import Recommended, recommend
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

Ids = Annotated[str, Meta(max_length=2_000, examples=["harbour,airport"])]


class Taste(Strict, frozen=True):
    liked: Annotated[Ids, doc("Restaurants that the guest likes: ids, with commas between.")] = ""
    city: Annotated[str, doc("Only this city's.", max_length=limits.NAME_LENGTH)] = ""
    top: Annotated[int, doc("The most to return.", ge=1, le=NEIGHBOURS)] = NEIGHBOURS_SHOWN


class Recommendations(Struct):
    """Other restaurants that a guest may like."""

    restaurants: Annotated[list[Recommended], doc("Best first. Empty until insights are loaded.")]


@route("GET", "/v1/restaurants", Role.TABLET, Role.BOARD, pool=offload.pages)
def get_restaurants(context: RequestContext, query: Taste) -> Recommendations:
    """The group's other restaurants that a guest of this one may like, best first."""
    liked, city = _possible_ids(query.liked), query.city.strip()
    return Recommendations(recommend(context.appliance.db, liked, city, query.top))


def _possible_ids(listed: str) -> list[str]:
    """A branch's id is often its address, so a comma may be inside one as well as between two."""
    parts = listed.split(",")
    runs = (parts[start : start + count] for start in range(len(parts)) for count in range(1, 7))
    return list({",".join(run).strip() for run in runs})
