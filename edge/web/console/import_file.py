"""Importing a file: drop it, check its preview, answer what is in doubt, and import it.

All that is known of an upload is kept beside it, so a reload or a second manager sees the same.
"""

from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.core import limits
from edge.core.errors import BadInput, NotFound
from edge.importing.uploads import staging
from edge.importing.uploads.answers import Answers, Kind
from edge.importing.uploads.staging import Upload, Work
from edge.runtime import job_log, jobs
from edge.runtime.job_log import State
from edge.web.console import import_answers, import_menu
from edge.web.console.browser import see
from edge.web.console.entrance import zones
from edge.web.console.import_questions import replies_to
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

if TYPE_CHECKING:  # the readers are imported when they are needed, since few runs need them
    from edge.importing.uploads.preview import Preview

PAGE = "/console/import"
_WAIT_S = 3  # after that, the page shows the job's progress
_OUTDATED = "It is read in another way by now. Check it again."


class Keyed(Struct):
    key: str = ""


class Agreed(Keyed):
    answers: str = ""  # their digest
    previewed: str = ""  # that of a menu's changes


def _on_an_upload(method: str, path: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return route(method, PAGE + path, Role.MANAGER, pool=offload.management)


@route("GET", PAGE, Role.MANAGER)
def choose_file(context: RequestContext) -> str:
    uploads = staging.waiting(context.appliance.db.folder)
    waiting = [(upload.key, path.name) for upload in uploads if (path := upload.find())]
    most_mb = limits.UPLOAD_BYTES // 2**20
    return render_template("console/import.html", waiting=waiting, most_mb=most_mb)


@route("POST", PAGE, Role.MANAGER, takes_files=True, pool=offload.management)
def receive(context: RequestContext) -> Response:
    if not (file := request.files.get("file")):
        raise BadInput("no_file_chosen", "Choose a file first.")
    upload = staging.keep(context.appliance.db.folder, file.filename or "", file.stream)
    return _read(context, upload, None)


@_on_an_upload("GET", "/file")
def show(context: RequestContext, form: Keyed) -> Response | str:
    from edge.importing.uploads import preview

    if not (upload := _find(context, form)):
        return see(PAGE, "That upload is no longer here.")
    job, work, path = upload.job(), upload.work(), upload.find()
    if job and not job.is_over:
        return see(_address(upload, "progress"))
    if path is None:
        if not (job and work and work.is_import):
            return see(PAGE, "That file has been imported.")
        has_devices = bool(context.appliance.access.current.devices)
        return render_template("console/import_done.html", job=job, has_devices=has_devices)
    stopped = job if job and job.state is not State.DONE else None
    is_unread = stopped and work and not work.is_import
    found = None if is_unread else preview.stored(upload)
    return _page(context, upload, found, name=path.name, stopped=stopped)


@route("GET", f"{PAGE}/progress", Role.MANAGER)
def follow(context: RequestContext, form: Keyed) -> Response | str:
    job = upload.job() if (upload := _find(context, form)) else None
    if job and not job.is_over:
        return render_template("console/import_progress.html", job=job, key=form.key)
    context.appliance.snapshots.refresh()
    return see(_address(upload) if upload else PAGE)


@_on_an_upload("POST", "/answers")
def answer(context: RequestContext, form: Keyed) -> Response:
    from edge.importing.uploads import preview

    upload = staging.with_key(context.appliance.db.folder, form.key)
    before = preview.stored(upload)
    answers = import_answers.changed(before, request.form) if before else None
    return _read(context, upload, answers)


@_on_an_upload("POST", "/start")
def start(context: RequestContext, form: Agreed) -> Response:
    from edge.importing.uploads import job, preview

    upload = staging.with_key(context.appliance.db.folder, form.key)
    with upload.locked():
        if upload.is_busy or not upload.find():  # a second tap
            return see(_address(upload))
        found = preview.stored(upload)
        if not found or found.answers.digest != form.answers or found.problem:
            return see(_address(upload), _OUTDATED)
        if found.answers.kind is Kind.MENU:
            return import_menu.use(context, upload, found, form.previewed) or see(
                _address(upload), "The menu has changed since that preview. Check it again."
            )
        work = partial(job.of_import, upload, found, context.who)
        return _as_a_job(context, upload, work, is_import=True)


@_on_an_upload("POST", "/stop")
def stop(context: RequestContext, form: Keyed) -> Response:
    if (upload := _find(context, form)) and (work := upload.work()):
        job_log.cancel(upload.data_folder, work.job)
    return see(_address(upload, "progress") if upload else PAGE)


@_on_an_upload("POST", "/drop")
def drop(context: RequestContext, form: Keyed) -> Response:
    if upload := _find(context, form):
        with upload.locked():
            if upload.is_busy:  # someone else has started it
                return see(_address(upload, "progress"))
            upload.discard()
    return see(PAGE)


def _read(context: RequestContext, upload: Upload, answers: Answers | None) -> Response:
    from edge.importing.uploads import job, preview

    with upload.locked():
        if upload.is_busy or not upload.find():
            return see(_address(upload))
        if not upload.is_small:
            work = partial(job.of_preview, upload, answers, context.who)
            return _as_a_job(context, upload, work, is_import=False)
        upload.note(None)
        preview.make(context.appliance.db, upload, answers, context.who)
    return see(_address(upload))


def _as_a_job(
    context: RequestContext, upload: Upload, work: jobs.Work, is_import: bool
) -> Response:
    title = f"{'Importing' if is_import else 'Reading'} {upload.path.name}"
    id, ending = jobs.start(upload.data_folder, title, context.who, work)
    upload.note(Work(id, is_import))
    wait([ending], _WAIT_S)
    return see(_address(upload, "progress"))


def _page(context: RequestContext, upload: Upload, found: "Preview | None", **more: object) -> str:
    menu, problem = None, found.problem if found else None
    if found and not problem and found.answers.kind is Kind.MENU:
        try:
            menu = import_menu.tried(context, upload, found.answers)
        except BadInput as error:
            problem = error.notice
    return render_template(
        "console/import_file.html",
        key=upload.key,
        preview=found,
        problem=problem,
        replies=replies_to([problem] if problem else found.notes if found else []),
        menu=menu,
        form=import_answers,
        zones=zones(),
        **more,
    )


def _find(context: RequestContext, form: Keyed) -> Upload | None:
    with suppress(NotFound):
        return staging.with_key(context.appliance.db.folder, form.key)
    return None


def _address(upload: Upload, page: str = "file") -> str:
    return f"{PAGE}/{page}?key={upload.key}"
