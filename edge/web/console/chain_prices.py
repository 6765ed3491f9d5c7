"""Head office: a region's or a store's own prices, and the dishes that it leaves out."""

from collections.abc import Iterable

from flask import Response, render_template, request

from edge.access.model import Role
from edge.core.errors import BadInput, NotFound
from edge.core.money import Currency
from edge.core.wording import counted
from edge.fleet.office import collected, drafting
from edge.fleet.office.dashboard import Dashboard
from edge.fleet.office.drafting import AS_USUAL, LEFT_OUT, Place
from edge.menu.model.chain.terms import Variation
from edge.menu.service import Editor
from edge.web.console import formats
from edge.web.console.browser import see
from edge.web.console.menu_rows import Filter, Row, rows_of
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/chain/prices"


class Where(Filter):
    place: str = ""  # such as `region north`


@route("GET", PAGE, Role.MANAGER)
def show(context: RequestContext, form: Where) -> str:
    menu, chains = context.config.menu, context.config.settings.currency
    chain, saved = (
        context.appliance.head_office.dashboard,
        context.appliance.read(drafting.variations),
    )
    places = _places(chain, saved)
    if not form.place:
        return render_template(
            "chain/prices.html", shown=form, places=places, saved=saved, place=None
        )
    place, currency = _place(context, form, places)
    row = chain.rows.get(place.name)
    region = row.store.region if row and place.scope == "store" else None
    regions = saved.get(Place("region", region or ""), Variation())
    usual = {id: entry.price for id, entry in menu.entries.items()} if currency == chains else {}
    return render_template(
        "chain/prices.html",
        shown=form,
        places=places,
        place=place,
        page=form.shown(menu),
        currency=currency,
        own=_in(currency, chains, saved.get(place, Variation())),
        usual=usual | regions.prices_in(currency, chains),
        left_out_by_region=regions.left_out,
    )


@route("POST", PAGE, Role.MANAGER, pool=offload.management)
def save(context: RequestContext, form: Where) -> Response:
    """Only the rows that its user changed, so that two people can work on one list."""
    appliance, chains = context.appliance, context.config.settings.currency
    places = _places(appliance.head_office.dashboard, appliance.read(drafting.variations))
    place, currency = _place(context, form, places)

    def save(editor: Editor) -> int:
        saved = _in(currency, chains, drafting.variations(editor.tx).get(place, Variation()))
        changed: dict[str, int | str] = {}
        for row in (
            row for row in rows_of(editor.menu).values() if f"was.{row.key}" in request.form
        ):
            shown, typed = (
                _value(row, request.form[f"was.{row.key}"], currency),
                _typed(row, currency),
            )
            if typed != shown and drafting.value_in(saved, row.entry.id) not in (shown, typed):
                raise BadInput(
                    "own_price_clash",
                    "Someone else has just changed {name}, so nothing was saved. Reload the page.",
                    name=row.entry.name,
                )
            changed |= {row.entry.id: typed} if typed != shown else {}
        return len(drafting.vary(editor, place, changed, currency))

    count = counted(context.edit(save), "change")
    return see(PAGE + form.query(), f"Saved {count}, for the next menu that you send.")


def _places(chain: Dashboard, saved: Iterable[Place]) -> dict[str, Place]:
    """Also one that is gone, while it has prices to clear."""
    regions = (Place("region", name) for name in chain.regions)
    return {
        str(p): p for p in sorted({*regions, *(Place("store", id) for id in chain.rows), *saved})
    }


def _place(
    context: RequestContext, form: Where, places: dict[str, Place]
) -> tuple[Place, Currency]:
    if not (place := places.get(form.place)):
        raise NotFound("unknown_place", "Choose a region or a store.")
    with context.appliance.head_office.office.read() as tx:
        stores = collected.announced(tx)
    return place, drafting.currency_of(place, stores, context.config.settings.currency)


def _in(currency: Currency, chains: Currency, variation: Variation) -> Variation:
    return Variation(variation.prices_in(currency, chains), variation.left_out)


def _typed(row: Row, currency: Currency) -> int | str:
    is_left_out = row.item and f"out.{row.key}" in request.form
    return _value(
        row, LEFT_OUT if is_left_out else request.form.get(f"price.{row.key}", ""), currency
    )


def _value(row: Row, text: str, currency: Currency) -> int | str:
    if text == LEFT_OUT or not text.strip():
        return text.strip() or AS_USUAL
    try:
        return formats.price(text, currency)
    except BadInput as error:
        raise BadInput(
            "bad_own_price", "{name}: {why}", name=row.entry.name, why=error.notice
        ) from None
