"""The Health page, and what it leads to: backups, their recovery key, and a restore's review."""

import threading
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO

from flask import Response, render_template, send_file
from msgspec import Struct

from edge.access import sql as access_sql
from edge.access.model import Role
from edge.app import health
from edge.core.errors import NotFound, TryAgain
from edge.core.settings import now
from edge.db import changes, restaurant
from edge.fleet.member.membership import share_sales
from edge.menu.service import Editor
from edge.runtime import job_log
from edge.runtime.jobs import Ending
from edge.runtime.snapshots import REQUEST_WAIT_S
from edge.sales.sql import refused
from edge.system import authority
from edge.system.backup import recovery_key, taking
from edge.web.api.system import REFUSED_A_PAGE
from edge.web.console import jobs
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

_downloads_lock = threading.Lock()  # so that no file is closed while it is being reopened


class Reviewed(Struct):
    seen: tuple[str, ...] = ()


class Sharing(Struct):
    on: bool = False


@route("GET", "/console/health", Role.MANAGER)
def show_health(context: RequestContext) -> str:
    uploads = context.appliance.read(refused.newest, None, REFUSED_A_PAGE)
    return render_template(
        "console/health.html",
        checks=health.checks(context.appliance),
        fingerprint=authority.fingerprint_in(context.appliance.db.folder),
        refused=uploads,
        is_in_fleet=context.appliance.fleet.membership is not None,
        waiting=context.appliance.fleet.waiting(),
    )


@route("POST", "/console/share", Role.MANAGER, pool=offload.management)
def share(context: RequestContext, form: Sharing) -> Response:
    context.edit(lambda editor: share_sales(editor, form.on))
    return see("/console/health", f"Sales {'go to head office' if form.on else 'stay here'}.")


@route("POST", "/console/backup", Role.MANAGER, pool=offload.management)
def back_up(context: RequestContext) -> Response:
    folder, downloads = context.appliance.db.folder, context.appliance.downloads

    def drop_if_failed(ending: Future[Ending]) -> None:
        with _downloads_lock:
            if ending.result().error and downloads.get(id) is file:
                downloads.pop(id).close()

    with ExitStack() as on_failure:
        file = on_failure.enter_context(taking.download_file(folder))
        work = partial(taking.write_download, folder, file.fileno(), recovery_key.current(folder))
        id, ending = jobs.start(context, "Making a backup to download", work, [file.fileno()])
        is_ready = jobs.quick_result(ending) is not None
        on_failure.pop_all()
    if is_ready:
        return _send(context, file, ending.result().job)
    with _downloads_lock:
        while downloads:  # only the latest may take up room on the card
            downloads.popitem()[1].close()
        downloads[id] = file
    ending.add_done_callback(drop_if_failed)
    return see(jobs.PAGE)


@route("POST", "/console/backup/download", Role.MANAGER, pool=offload.management)
def download(context: RequestContext, form: jobs.Chosen) -> Response:
    job = job_log.find(context.appliance.db.folder, form.id)
    with _downloads_lock:
        kept = context.appliance.downloads.get(form.id)
        if not (kept and job and job.state is job_log.State.DONE):
            raise NotFound(
                "download_gone",
                "That backup is not here. Only the latest is kept, and only until a restart. "
                "Make a new one under Health.",
            )
        # Opened anew, so that each download reads from a position of its own.
        file = Path(f"/proc/self/fd/{kept.fileno()}").open("rb")  # noqa: SIM115
    return _send(context, file, job)


def _send(context: RequestContext, file: IO[bytes], job: job_log.Job) -> Response:
    """Only now does it count as a backup, and it is as old as its job."""
    config = context.config
    sent_at = config.clock.now()
    made_at = sent_at - max(now() - job.started_at, timedelta())
    # A failing card is when a backup matters most.
    with suppress(TryAgain, OSError), context.appliance.db.write(REQUEST_WAIT_S) as tx:
        if not made_at < (restaurant.backed_up_at(tx) or made_at) <= sent_at:  # a newer one stands
            restaurant.set_backed_up_at(tx, made_at)
        changes.log(tx, sent_at, context.who, "Downloaded a backup.")
    name = f"maitre-{config.settings.to_local(made_at):%Y-%m-%d}.zip"
    return send_file(file, "application/zip", as_attachment=True, download_name=name)


@route("GET", "/console/recovery-key", Role.MANAGER)
def show_key(context: RequestContext) -> str:
    folder = context.appliance.db.folder
    key, is_saved = recovery_key.current(folder), recovery_key.is_saved(folder)
    return render_template("console/recovery_key.html", key=key, is_saved=is_saved)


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
            pending=restaurant.to_review(tx),
            devices=[device for device in access_sql.all_devices(tx) if not device.revoked_at],
            logins=access_sql.all_logins(tx),
        )


@route("POST", "/console/review", Role.MANAGER, pool=offload.management)
def confirm(context: RequestContext, form: Reviewed) -> Response:
    def confirm_what_was_seen(editor: Editor) -> None:
        pending = restaurant.to_review(editor.tx)
        if (left := [change for change in pending if change not in form.seen]) != pending:
            restaurant.set_to_review(editor.tx, left)
            editor.log("Reviewed the devices, logins and allergens.")

    context.edit(confirm_what_was_seen)
    return see("/console/health", "The review is done.")
