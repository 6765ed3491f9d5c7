"""Head office: every store, one store, and whether the chain earns money."""

from math import ceil
from typing import Annotated

from flask import render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import NotFound
from edge.experiments.model.sentences import pooled_summary
from edge.fleet.office import dashboard, status, verdicts
from edge.fleet.office.dashboard import StoreRow
from edge.fleet.office.stores import SHARING_WORDS
from edge.web.console.messages import PHRASEBOOK
from edge.web.console.today import Earnings
from edge.web.http.routes import RequestContext, route

_STORES_A_PAGE = 30


class Search(Struct):
    q: Annotated[str, Meta(max_length=200)] = ""
    region: str = ""
    page: Annotated[int, Meta(ge=1)] = 1

    def finds(self, row: StoreRow) -> bool:
        names = f"{row.view.id} {row.store.name or ''}".casefold()
        return self.region in ("", row.store.region) and self.q.strip().casefold() in names


class Which(Struct):
    id: str


@route("GET", "/console/chain", Role.MANAGER)
def stores(context: RequestContext, form: Search) -> str:
    chain = context.appliance.head_office.dashboard
    rows = list(filter(form.finds, chain.rows.values()))
    form.page = min(form.page, last := max(ceil(len(rows) / _STORES_A_PAGE), 1))
    return render_template(
        "chain/stores.html",
        chain=chain,
        rows=rows[(form.page - 1) * _STORES_A_PAGE :][:_STORES_A_PAGE],
        form=form,
        last_page=last,
        days=dashboard.DAYS,
        answers=[Earnings(found, found.currency) for found in chain.verdicts(PHRASEBOOK).in_money],
    )


@route("GET", "/console/chain/store", Role.MANAGER)
def store(context: RequestContext, form: Which) -> str:
    head_office = context.appliance.head_office
    if not (row := head_office.dashboard.rows.get(form.id)):
        raise NotFound("store_unknown", "no store {id!r} has been heard from", id=form.id[:70])
    with head_office.office.read() as tx:
        _, days = dashboard.latest_days(tx, row.store)
        figures = status.of_chain(tx, [row.store]).stores[form.id]
        caveats = [caveat for _, caveat in status.caveats(tx, [row.store])]
        answers = [Earnings(v, row.store.currency) for v in verdicts.of_store(tx, form.id).values()]
    return render_template(
        "chain/store.html",
        row=row,
        days=days,
        figures=figures,
        caveats=caveats,
        answers=answers,
        sharing=SHARING_WORDS[row.store.sharing],
    )


@route("GET", "/console/chain/earnings", Role.MANAGER)
def earnings(context: RequestContext) -> str:
    together = context.appliance.head_office.dashboard.verdicts(PHRASEBOOK)
    return render_template(
        "chain/earnings.html",
        answers=[Earnings(found, found.currency) for found in together.in_money],
        in_percent=list(map(pooled_summary, together.in_percent)),
        no_verdict=verdicts.NO_VERDICT,
    )
