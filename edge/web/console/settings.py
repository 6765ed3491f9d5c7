"""The restaurant's name, its logins, and which web sites may call the API."""

from typing import Annotated, Literal

from flask import Response, render_template
from msgspec import Meta, Struct

from edge.access import sql as access_sql
from edge.access.model import Login, Role, login_name
from edge.core.errors import BadInput
from edge.core.settings import restaurant_name
from edge.db import Tx, restaurant
from edge.menu.service import Editor, origins_in
from edge.web.console import browser, forms
from edge.web.console.browser import see
from edge.web.console.entrance import address, require_same
from edge.web.console.forms import Named
from edge.web.console.service_charge import UsualRate
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class General(Struct):
    name: str = ""
    origins: Annotated[str, Meta(max_length=4_000)] = ""


class GeneralValues(Struct):
    name: str | None
    origins: frozenset[str]

    @classmethod
    def saved(cls, tx: Tx) -> "GeneralValues":
        return cls(restaurant.settings(tx).name, frozenset(restaurant.origins(tx)))


class NewLogin(Named):
    role: Literal["staff", "manager"]
    password: str


class NewPassword(Struct):
    old: str
    password: str
    again: str


@route("GET", "/console/settings", Role.MANAGER)
def settings(context: RequestContext) -> str:
    with context.appliance.db.read() as tx:
        logins, opened = access_sql.all_logins(tx), GeneralValues.saved(tx)
        usual = UsualRate.saved(tx)
    shown = {"opened": opened, "usual": usual, "tax": context.appliance.tax.current}
    return render_template("console/settings.html", logins=logins, **shown)


@route("POST", "/console/settings", Role.MANAGER)
def save_general(context: RequestContext, form: General) -> Response:
    typed = GeneralValues(restaurant_name(form.name), frozenset(origins_in(form.origins)))

    def save(editor: Editor) -> None:
        values = forms.merge(typed, GeneralValues.saved(editor.tx)).settled()
        editor.set_name(values.name or "")
        editor.allow_origins(" ".join(sorted(values.origins)))

    context.edit(save)
    return see("/console/settings", "Saved.")


@route("POST", "/console/logins", Role.MANAGER, pool=offload.secrets)
def add_login(context: RequestContext, form: NewLogin) -> Response:
    login = Login(login_name(form.name), Role(form.role))
    context.appliance.accounts.add(context.who, login, form.password)
    return see("/console/settings", f"{login.name} can now sign in.")


@route("POST", "/console/logins/remove", Role.MANAGER)
def remove_login(context: RequestContext, form: Named) -> Response:
    if form.name == context.who:
        raise BadInput("own_login", "Another manager has to remove your own login.")
    context.appliance.accounts.remove(context.who, form.name)
    return see("/console/settings", f"{form.name} is signed out, and cannot sign in again.")


@route("POST", "/console/password", Role.MANAGER, pool=offload.secrets)
def change_password(context: RequestContext, form: NewPassword) -> Response:
    require_same(form.password, form.again)
    accounts = context.appliance.accounts
    browser.set_secret(accounts.change_password(address(), context.login, form.old, form.password))
    return see("/console/settings", "Your password is changed, and other browsers are signed out.")
