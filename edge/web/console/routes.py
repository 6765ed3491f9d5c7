"""One declaration gives a page its route, its roles, its CSRF check and its form's validation.

A view takes a `RequestContext`, or the `Site` if it is public. Its `form` is decoded from
the posted fields, or for a GET from the query. It runs off the event loop.
"""

from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_origin, get_type_hints

import msgspec
from flask import Response, g, make_response, redirect, request
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import Forbidden

from edge.access.model import Login, Role
from edge.app.appliance import Appliance
from edge.app.site import Site
from edge.core import limits
from edge.core.decoding import convert
from edge.experiments.service import Periods
from edge.menu.service import Editor
from edge.menu.snapshot import MenuConfig
from edge.web.console import cookies, forms
from edge.web.http import offload

T = TypeVar("T")
View = TypeVar("View", bound=Callable[..., Any])


class Named(msgspec.Struct):
    name: str


class RequestContext(NamedTuple):
    appliance: Appliance
    login: Login

    @property
    def config(self) -> MenuConfig:
        return self.appliance.config.current

    @property
    def periods(self) -> Periods:
        return self.appliance.periods.current

    def edit(self, change: Callable[[Editor], T]) -> T:
        return self.appliance.edit(self.login.name, change)


@dataclass(frozen=True)
class Page:
    method: str
    rule: str
    roles: tuple[Role, ...]
    view: Callable[..., Any]
    takes_files: bool
    pool: offload.Pool

    @cached_property
    def _form_shape(self) -> Any:
        return get_type_hints(self.view).get("form")

    def respond(self, site: Site) -> Response:
        g.site, g.login = site, site.login_of(cookies.secret())
        if self.roles and not (site.appliance and g.login):
            return self._turn_away(site)
        if self.roles and g.login.role not in self.roles:
            raise Forbidden("A staff login can mark dishes sold out and see the tables' requests.")
        if self.method == "POST":
            request.max_content_length = limits.UPLOAD_BYTES if self.takes_files else None
            cookies.require_own_form()
        fields = request.form if self.method == "POST" else request.args
        form = [_decoded(fields, self._form_shape)] if self._form_shape else []
        caller = RequestContext(site.appliance, g.login) if self.roles and site.appliance else site
        response = make_response(self.pool.run(copy_context().run, self._viewed, caller, *form))
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def _viewed(self, *arguments: Any) -> Any:
        try:
            return self.view(*arguments)
        except forms.Unsettled as clash:
            return clash.page()

    def _turn_away(self, site: Site) -> Response:
        return see("/sign-in" if site.is_owned else "/setup")


class Pages(list[Page]):
    def add(
        self,
        method: str,
        rule: str,
        *roles: Role,
        takes_files: bool = False,
        pool: offload.Pool = offload.pages,
    ) -> Callable[[View], View]:
        """With no roles the page is public. A manager may open every page."""
        allowed = tuple(dict.fromkeys((*roles, Role.MANAGER))) if roles else ()

        def register(view: View) -> View:
            self.append(Page(method, rule, allowed, view, takes_files, pool))
            return view

        return register


def see(path: str, notice: str = "") -> Response:
    if notice:
        cookies.tell(notice)
    return make_response(redirect(path, 303))


def _decoded(fields: "MultiDict[str, str]", shape: type[msgspec.Struct]) -> Any:
    """An empty field is one left out."""
    given: dict[str, Any] = {}
    for field in msgspec.structs.fields(shape):
        if values := list(filter(None, fields.getlist(field.name))):
            given[field.name] = values if get_origin(field.type) is tuple else values[-1]
    return convert(given, shape)
