"""The sessions and orders of a business day, and a search through all of them."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal
from urllib.parse import urlencode

from flask import render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.db import Tx
from edge.reports.sql import daily_sales
from edge.sales.sql import finding, held, refused
from edge.sales.sql.finding import UNDATED, Finder, Page, Place
from edge.sales.sql.sales import Kind
from edge.web.console import formats
from edge.web.http import offload
from edge.web.http.routes import RequestContext, Serial, route

Listed = Literal["session-number", "order-number", "session", "order"]

_DISPUTES_SHOWN = 20


class Browse(Struct):
    """`only` names the one list that is being paged through. The last three are a place in it."""

    q: Annotated[str, Meta(max_length=limits.NAME_LENGTH)] = ""
    day: date | None = None
    undated: bool = False
    only: Listed | None = None
    after_day: str = ""
    after_time: str | None = None
    after: Serial | None = None

    def address(self, **changed: object) -> str:
        fields = {"q": self.q, "day": self.day, "undated": int(self.undated)} | changed
        return f"/console/sales?{urlencode({name: v for name, v in fields.items() if v})}"


@dataclass(frozen=True)
class Listing:
    name: Listed
    page: Page
    more: str | None
    searched_until: str | None  # where a search paused


@route("GET", "/console/sales", Role.MANAGER, pool=offload.management)
def sales(context: RequestContext, form: Browse) -> str:
    settings, form.q = context.config.settings, " ".join(form.q.split())
    today = settings.business_day(context.config.clock.now())
    form.day = None if form.undated else form.day or (None if form.q else today)
    if form.day and not 1900 <= form.day.year <= 2200:
        raise BadInput("day_out_of_range", "Choose a day in the years 1900 to 2200.")
    with context.appliance.db.read() as tx:
        listings = [_listing(tx, settings, form, name) for name in _lists(form)]
        entries = (entry for listing in listings for entry in listing.page.entries)
        day = None if form.q else form.day
        disputes = refused.disputes(tx, _DISPUTES_SHOWN)
        disputed = (finding.by_key(tx, settings, d.kind, d.key) for d in disputes)
        return render_template(
            "console/sales.html",
            form=form,
            today=today,
            listings=listings,
            names=finding.names(tx, (line for entry in entries for line in entry.lines)),
            day_sales=daily_sales.of_day(tx, day, settings) if day else None,
            beside=finding.days_beside(tx, settings, form.day or today),
            has_undated=finding.has_undated(tx),
            disputed=list(filter(None, disputed)),
            held=held.totals(tx).count,
            address=address,
            open_bills=open_bills(context),
        )


def open_bills(context: RequestContext) -> dict[tuple[int, str], int]:
    """By a session's device and id. Until its bill is closed, a session is stored as abandoned."""
    bills = context.appliance.floor.view().bills.values()
    return {party.key: bill.id for bill in bills for party in bill.parties}


def address(kind: Kind, key: str) -> str:
    """Of a record's own page."""
    first, _, rest = key.partition("/")
    query = {"device": first, "id": rest} if kind == "session" else {"number": rest, "day": first}
    return f"/console/sales/{kind}?{urlencode(query)}"


def _lists(form: Browse) -> list[Listed]:
    if form.only:
        return [form.only]
    if form.q:
        return ["order-number", "session-number", "session", "order"]
    return ["order"] if form.undated else ["session", "order"]


def _listing(tx: Tx, settings: Settings, form: Browse, name: Listed) -> Listing:
    kind: Kind = "session" if name.startswith("session") else "order"
    day = str(form.day) if form.day else UNDATED if form.undated else None
    after = Place(form.after_day, form.after_time, form.after) if form.after else None
    finder = Finder(tx, settings, kind, day, after)
    if name != kind:
        page = finder.numbered(re.sub(r"(?i)^(order|refund) ", "", form.q))
    elif form.q:
        page = finder.matching(form.q, formats.searched_for(form.q, settings.currency.decimals))
    else:
        page = finder.latest()
    if not (last := page.last):
        return Listing(name, page, None, None)
    more = form.address(only=name, after_day=last.day, after_time=last.time, after=last.serial)
    paused = len(page.entries) < finding.A_PAGE
    return Listing(name, page, more, (last.day or last.time or "")[:10] if paused else None)
