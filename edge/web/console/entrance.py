"""The ways into the console: first run, signing in and out, and the start page."""

import hmac
from collections.abc import Callable
from functools import cache, partial
from typing import Literal
from zoneinfo import available_timezones

from babel import Locale, numbers
from flask import Response, g, render_template, request
from msgspec import Struct
from werkzeug.exceptions import NotFound

from edge.access.model import Role
from edge.app.site import Site
from edge.core.errors import BadInput
from edge.core.settings import Settings, restaurant_name
from edge.fleet.office import database as office
from edge.web.console import browser
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Code(Struct):
    code: str = ""


class DemoLink(Code):
    page: Literal["tables", "kitchen"] | None = None


class NewOwner(Code):
    password: str = ""
    again: str = ""


class RestoreForm(NewOwner):
    box: Literal["replace", "new-store"] = "replace"
    recovery_key: str = ""


class FirstRunForm(NewOwner):
    name: str = ""
    currency: str = ""
    timezone: str = ""


class Credentials(Struct):
    name: str = ""
    password: str = ""


@route("GET", "/")
def start_page(site: Site) -> Response:
    if g.login:
        return see("/console" if g.login.role is Role.MANAGER else "/console/tables")
    return see("/sign-in" if site.is_owned else "/setup")


@route("GET", "/console/more", Role.STAFF)
def more(context: RequestContext) -> str:
    """On a phone, the pages that do not fit into its bar."""
    return render_template("console/more.html")


@route("GET", "/setup")
def ask_for_code(site: Site) -> str:
    return render_template("setup_code.html", is_owned=site.is_owned)


@route("POST", "/setup", pool=offload.secrets)
def check_code(site: Site, form: Code) -> str:
    site.first_run.check(address(), form.code)
    site.first_run.admitted = None if site.appliance else browser.secret()
    lists = {} if site.appliance else {"currencies": _currencies(), "zones": zones()}
    is_new, is_office = not site.appliance, office.is_in(site.first_run.folder)
    return render_template(
        "setup.html", code=form.code, is_new=is_new, is_office=is_office, **lists
    )


@route("POST", "/setup/finish", pool=offload.secrets)
def finish_setup(site: Site, form: FirstRunForm) -> Response:
    fill = None
    if not site.first_run.has_restaurant:
        settings = Settings.new(form.currency, form.timezone, name=restaurant_name(form.name))
        fill = partial(site.first_run.create, settings)
    return _enter(site, form, fill)


@route("POST", "/setup/restore", pool=offload.secrets, takes_files=True)
def restore_backup(site: Site, form: RestoreForm) -> Response:
    from edge.system.backup import first_restore  # here, to keep it out of serving's memory

    if site.appliance or office.is_in(site.first_run.folder):
        raise BadInput("not_blank", "This box holds data already, so nothing was restored.")
    if not ((file := request.files.get("file")) and file.filename):
        raise BadInput("no_backup_chosen", "Choose the backup's file.")
    how = form.box == "new-store", form.recovery_key
    fill = partial(first_restore.restore, site.first_run.folder, file.filename, file.stream, *how)
    return _enter(site, form, fill)


def _enter(site: Site, form: NewOwner, fill: Callable[[], None] | None) -> Response:
    require_same(form.password, form.again)
    browser.set_secret(site.first_run.finish(address(), form.code, form.password, fill))
    site.first_run.admitted = None
    (appliance := site.open()).snapshots.refresh()
    is_ready = appliance.is_only_office or appliance.config.current.menu.items
    return see("/console" if is_ready else "/console/import")


@route("GET", "/sign-in")
def ask_to_sign_in(site: Site) -> Response | str:
    return render_template("sign_in.html") if site.is_owned and not g.login else see("/")


@route("POST", "/sign-in", pool=offload.secrets)
def sign_in(site: Site, form: Credentials) -> Response:
    if site.appliance:
        browser.set_secret(site.appliance.accounts.sign_in(address(), form.name, form.password))
    return see("/")


@route("POST", "/sign-out", Role.STAFF)
def sign_out(context: RequestContext) -> Response:
    token = browser.secret()
    browser.set_secret()  # first, so that this browser is out even if the disk is full
    context.appliance.accounts.sign_out(token)
    return see("/sign-in")


@route("GET", "/demo")
def enter_demo(site: Site, form: DemoLink) -> Response:
    """The link that `maitre demo` prints. No other appliance has one."""
    if not (site.demo and hmac.compare_digest(form.code.encode(), site.demo.sign_in.encode())):
        raise NotFound
    browser.set_secret(form.code)
    return see(f"/console/{form.page}" if form.page else "/console")


def address() -> str:
    return request.remote_addr or ""


def require_same(password: str, again: str) -> None:
    if password != again:
        raise BadInput("passwords_differ", "The two passwords differ.")


@cache
def _currencies() -> list[tuple[str, str]]:
    english = Locale("en")
    in_use = {
        code for t in english.territories for code in numbers.get_territory_currencies(str(t))
    }
    named = sorted((english.currencies.get(code, code), code) for code in in_use)
    return [(code, f"{name} ({code})") for name, code in named]


@cache
def zones() -> list[tuple[str, str]]:
    names = sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")
    return [(zone, zone.replace("_", " ")) for zone in names]
