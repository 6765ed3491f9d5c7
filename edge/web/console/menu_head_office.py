"""At a store: what head office holds of its menu, and where the store differs."""

from flask import render_template

from edge.access.model import Role
from edge.fleet.member.membership import ACCEPTED_MENU, COMING
from edge.menu.model.chain.terms import SETTING_WORDS, sent_rules
from edge.menu.sql import chain
from edge.menu.wording import differences, rule_differences
from edge.web.http.routes import RequestContext, route


@route("GET", "/console/menu/head-office", Role.MANAGER)
def show(context: RequestContext) -> str:
    config, currency = context.config, context.config.settings.currency
    with context.appliance.db.read() as tx:
        held, accepted, coming = chain.held(tx), ACCEPTED_MENU.get(tx), COMING.get(tx) or ()
    own, later, before = [], [], held.menu if held else config.menu
    if held:
        own = differences(held.menu, config.menu, currency)
        own += rule_differences(config.menu, held.rules, sent_rules(config.stored_rules, held.menu))
    for edition in coming:
        after = edition.held.opened().menu
        later.append((edition.from_day, differences(before, after, currency)))
        before = after
    return render_template(
        "console/head_office.html",
        held=held,
        accepted=accepted,
        own=own,
        later=later,
        settings=SETTING_WORDS,
    )
