"""Head office: preparing a change of menu, what stores may change, and the rollouts."""

from datetime import date
from typing import Annotated, Literal

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.db import Tx
from edge.fleet.office import collected, drafting, preparing, stores
from edge.fleet.office.preparing import MenuPlan
from edge.menu.model.chain.terms import SETTING_WORDS, Setting
from edge.menu.service import Editor
from edge.web.console import forms
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE, SETTINGS = "/console/chain/rollouts", "/console/chain/settings"


class PlanForm(Struct):
    to: Literal["all", "region", "stores"] = "all"
    region: str = ""
    stores: tuple[str, ...] = ()
    from_day: date | None = None
    first: Annotated[int, Meta(ge=0, le=100)] = 0  # percent of its stores
    soak: Annotated[int, Meta(ge=0, le=10**6)] = 10  # minutes

    def audience(self, tx: Tx) -> frozenset[str]:
        """A tick beside another choice is a slip, which must not reach every store."""
        if self.to != "stores" and self.stores:
            raise BadInput("stores_ticked", "Choose “Only these stores”, or untick them.")
        if self.to != "region" and self.region:
            raise BadInput("region_chosen", "Choose “A region”, or leave the region empty.")
        if self.to == "region":
            return stores.in_region(tx, self.region)
        known = {*collected.members(tx), *collected.announced(tx)}
        if self.to == "stores" and not (self.stores and known.issuperset(self.stores)):
            raise BadInput("no_store_ticked", "Tick at least one store.")
        return frozenset(self.stores)


class Code(Struct):
    code: str


class Ticked(Struct):
    open: tuple[Setting, ...] = ()


class Open(Struct):
    open: frozenset[str]


@route("GET", PAGE, Role.MANAGER)
def rollouts(context: RequestContext) -> str:
    head_office, config = context.appliance.head_office, context.config
    today, waiting = config.settings.business_day(config.clock.now()), {}
    with head_office.office.read() as tx, context.appliance.db.read() as draft:
        if prepared := preparing.PREPARED.get(tx):
            waiting = {
                "effects": preparing.effects(tx, prepared, today),
                "called_off": preparing.called_off(tx, prepared, today),
                "unpriced": preparing.unpriced(tx, prepared),
                "is_outdated": preparing.is_outdated(tx, prepared),
                "is_edited": preparing.is_edited_since(tx, draft, prepared),
            }
    chain = head_office.dashboard
    return render_template(
        "chain/rollouts.html", chain=chain, prepared=prepared, today=today, **waiting
    )


@route("POST", f"{PAGE}/prepare", Role.MANAGER, pool=offload.management)
def prepare(context: RequestContext, form: PlanForm) -> Response:
    with (office := context.appliance.head_office.office).read() as tx:
        audience = form.audience(tx)
    plan = MenuPlan(audience, form.from_day, float(form.first) or frozenset(), 60 * form.soak)
    preparing.prepare(office, context.appliance.db, plan, context.who)
    return see(f"{PAGE}#prepared", "The change is prepared. No store gets it until it is signed.")


@route("POST", f"{PAGE}/discard", Role.MANAGER, pool=offload.management)
def discard(context: RequestContext, form: Code) -> Response:
    with context.appliance.head_office.office.write() as tx:
        if not ((prepared := preparing.PREPARED.get(tx)) and prepared.code == form.code):
            return see(PAGE, "That change is no longer waiting.")
        preparing.discard(tx)
    return see(PAGE, "The change will not be sent. Your edits to the menu stay.")


@route("GET", SETTINGS, Role.MANAGER)
def settings(context: RequestContext) -> str:
    context.appliance.head_office.require()
    opened = Open(context.appliance.read(drafting.open_settings))
    return render_template("chain/settings.html", opened=opened, settings=SETTING_WORDS)


@route("POST", SETTINGS, Role.MANAGER, pool=offload.management)
def save_settings(context: RequestContext, form: Ticked) -> Response:
    def save(editor: Editor) -> None:
        typed, saved = Open(frozenset(map(str, form.open))), Open(drafting.open_settings(editor.tx))
        drafting.set_open_settings(editor, forms.merge(typed, saved).settled().open)

    context.appliance.head_office.require()
    context.edit(save)
    return see(SETTINGS, "Saved. Stores get it with the next menu that you send.")
