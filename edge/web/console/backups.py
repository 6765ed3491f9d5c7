"""The backups' recovery key, and the review after a restore."""

from flask import Response, render_template
from msgspec import Struct

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.menu.service import Editor
from edge.system import to_review
from edge.system.backup import recovery_key
from edge.web.console.routes import Pages, RequestContext, see
from edge.web.http import offload

pages = Pages()


class Reviewed(Struct):
    seen: tuple[str, ...] = ()


@pages.add("GET", "/console/recovery-key", Role.MANAGER)
def show_key(visit: RequestContext) -> str:
    folder = visit.appliance.store.folder
    return render_template(
        "console/recovery_key.html",
        key=recovery_key.current(folder),
        is_saved=recovery_key.is_saved(folder),
    )


@pages.add("POST", "/console/recovery-key/saved", Role.MANAGER, pool=offload.management)
def key_is_saved(visit: RequestContext) -> Response:
    visit.edit(lambda editor: editor.log("Saved the recovery key."))
    recovery_key.note_saved(visit.appliance.store.folder)
    return see("/console/health", "The recovery key is noted as saved.")


@pages.add("POST", "/console/recovery-key/new", Role.MANAGER, pool=offload.management)
def renew_key(visit: RequestContext) -> Response:
    visit.edit(lambda editor: editor.log("Made a new recovery key."))
    recovery_key.renew(visit.appliance.store.folder)
    return see("/console/recovery-key", "This is the new key.")


@pages.add("GET", "/console/review", Role.MANAGER)
def review(visit: RequestContext) -> str:
    with visit.appliance.store.read() as db:
        return render_template(
            "console/review.html",
            pending=to_review.pending(db),
            devices=[device for device in access_sql.all_devices(db) if not device.revoked_at],
            logins=access_sql.all_logins(db),
        )


@pages.add("POST", "/console/review", Role.MANAGER, pool=offload.management)
def confirm(visit: RequestContext, form: Reviewed) -> Response:
    def confirm_what_was_seen(editor: Editor) -> None:
        pending = to_review.pending(editor.db)
        if (left := [one for one in pending if one not in form.seen]) != pending:
            to_review.put(editor.db, left)
            editor.log("Reviewed the devices, logins and allergens.")

    visit.edit(confirm_what_was_seen)
    return see("/console/health", "The review is done.")
