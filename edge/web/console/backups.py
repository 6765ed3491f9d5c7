"""The backups' recovery key, and the review after a restore."""

from flask import Response, render_template
from msgspec import Struct

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.menu.service import Editor
from edge.system import to_review
from edge.system.backup import recovery_key
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route


class Reviewed(Struct):
    seen: tuple[str, ...] = ()


@route("GET", "/console/recovery-key", Role.MANAGER)
def show_key(context: RequestContext) -> str:
    folder = context.appliance.db.folder
    return render_template(
        "console/recovery_key.html",
        key=recovery_key.current(folder),
        is_saved=recovery_key.is_saved(folder),
    )


@route("POST", "/console/recovery-key/saved", Role.MANAGER, pool=offload.management)
def key_is_saved(context: RequestContext) -> Response:
    context.edit(lambda editor: editor.log("Saved the recovery key."))
    recovery_key.note_saved(context.appliance.db.folder)
    return see("/console/health", "The recovery key is noted as saved.")


@route("POST", "/console/recovery-key/new", Role.MANAGER, pool=offload.management)
def renew_key(context: RequestContext) -> Response:
    context.edit(lambda editor: editor.log("Made a new recovery key."))
    recovery_key.renew(context.appliance.db.folder)
    return see("/console/recovery-key", "This is the new key.")


@route("GET", "/console/review", Role.MANAGER)
def review(context: RequestContext) -> str:
    with context.appliance.db.read() as tx:
        return render_template(
            "console/review.html",
            pending=to_review.pending(tx),
            devices=[device for device in access_sql.all_devices(tx) if not device.revoked_at],
            logins=access_sql.all_logins(tx),
        )


@route("POST", "/console/review", Role.MANAGER, pool=offload.management)
def confirm(context: RequestContext, form: Reviewed) -> Response:
    def confirm_what_was_seen(editor: Editor) -> None:
        pending = to_review.pending(editor.tx)
        if (left := [change for change in pending if change not in form.seen]) != pending:
            to_review.put(editor.tx, left)
            editor.log("Reviewed the devices, logins and allergens.")

    context.edit(confirm_what_was_seen)
    return see("/console/health", "The review is done.")
