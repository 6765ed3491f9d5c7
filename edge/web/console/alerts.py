"""The Alerts page: incidents, and who is told of them."""

from collections.abc import Callable
from pathlib import Path

from flask import Response, render_template
from msgspec import Struct, structs

from edge.access.model import Role
from edge.alerts import sending, storing
from edge.alerts.model import receivers
from edge.alerts.model.messages import Sender
from edge.alerts.model.receivers import Address, Security
from edge.alerts.model.setup import Setup
from edge.app import problems
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/alerts"
_ENDED_SHOWN = 20
_tests = offload.Pool(2)  # apart, since a receiver may take a minute


class Which(Struct):
    id: str


class WebhookForm(Struct):
    url: str = ""


class MailForm(Struct):
    recipient: str = ""
    server: str = ""
    login: str = ""
    password: str = ""
    sender: str = ""
    port: int | None = None
    security: Security | None = None


@route("GET", PAGE, Role.MANAGER)
def alerts_page(context: RequestContext) -> str:
    book = storing.book(folder := _folder(context))
    ended = [incident for incident in book.incidents if incident.ended_at]
    return render_template(
        "console/alerts.html",
        setup=storing.setup(folder),
        book=book,
        incidents=[*reversed(book.open), *reversed(ended[-_ENDED_SHOWN:])],
        sender=_sender(context),
    )


@route("POST", f"{PAGE}/webhook", Role.MANAGER, pool=_tests)
def add_webhook(context: RequestContext, form: WebhookForm) -> Response:
    return _add(context, receivers.webhook(form.url))


@route("POST", f"{PAGE}/email", Role.MANAGER, pool=_tests)
def add_mail(context: RequestContext, form: MailForm) -> Response:
    return _add(context, receivers.mail(**structs.asdict(form)))


@route("POST", f"{PAGE}/test", Role.MANAGER, pool=_tests)
def send_test(context: RequestContext, form: Which) -> Response:
    sending.send_test(storing.setup(_folder(context)).receiver(form.id), _sender(context))
    return see(PAGE, "The test was sent. See that it has arrived.")


@route("POST", f"{PAGE}/remove", Role.MANAGER, pool=offload.management)
def remove_receiver(context: RequestContext, form: Which) -> Response:
    address = storing.setup(_folder(context)).receiver(form.id)
    _edit(
        context, lambda s: s.without_receiver(form.id), f"Removed a receiver of alerts: {address}."
    )
    return see(PAGE, "No more alerts go there.")


def _add(context: RequestContext, address: Address) -> Response:
    """A typing error shows now, while it can still be corrected in the form."""
    sending.send_test(address, _sender(context))
    _edit(context, lambda s: s.with_receiver(address), f"Added a receiver of alerts: {address}.")
    return see(PAGE, "Added. See that the test has arrived.")


def _edit(context: RequestContext, change: Callable[[Setup], Setup], entry: str) -> None:
    before = storing.setup(_folder(context))
    if storing.edit_setup(_folder(context), change) != before:
        context.edit(lambda editor: editor.log(entry))


def _folder(context: RequestContext) -> Path:
    return context.appliance.db.folder


def _sender(context: RequestContext) -> Sender:
    return problems.sender(context.appliance.settings)
