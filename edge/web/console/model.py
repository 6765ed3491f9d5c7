"""The model: how well it guesses, training a new one, and going back to the one before."""

import threading
from functools import partial

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import BadInput, Outdated
from edge.runtime import job_log, jobs
from edge.runtime.job_log import Job
from edge.sales.sql import sales
from edge.suggesting import installing, trainable
from edge.suggesting import sql as suggesting_sql
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

PAGE = "/console/model"
_starting = threading.Lock()  # two taps start one job


class Shown(Struct):
    active: str  # the model's id


@route("GET", PAGE, Role.MANAGER)
def model(context: RequestContext) -> str:
    active, items = context.appliance.model, context.config.menu.items
    with context.appliance.db.read() as tx:
        installed = list(suggesting_sql.installed(tx).values())
        is_release, has_orders = suggesting_sql.active_release(tx), sales.last_serial(tx, "order")
    return render_template(
        "console/model.html",
        model=active.current,
        problem=active.fault or active.misfit,
        known=len(items.keys() & active.current.encoder.items) if active.current else 0,
        installed=installed,
        is_release=is_release,
        has_orders=has_orders,
        obstacle=trainable.obstacle(),
        job=_last_training(context),
    )


@route("POST", f"{PAGE}/train", Role.MANAGER, pool=offload.management)
def train(context: RequestContext) -> Response:
    if why := trainable.obstacle():
        raise BadInput("cannot_train", "This box cannot train: {why}.", why=why)
    folder, who = context.appliance.db.folder, context.who
    work = partial(jobs.by_name, "edge.training.job:for_the_console", folder, who)
    with _starting:
        if not (job := _last_training(context)) or job.is_over:
            jobs.start(folder, trainable.JOB_TITLE, who, work)
    return see(PAGE)


@route("POST", f"{PAGE}/cancel", Role.MANAGER)
def cancel(context: RequestContext) -> Response:
    if job := _last_training(context):
        job_log.cancel(context.appliance.db.folder, job.id)
    return see(PAGE)


@route("POST", f"{PAGE}/back", Role.MANAGER, pool=offload.management)
def go_back(context: RequestContext, form: Shown) -> Response:
    try:
        what = installing.go_back(context.appliance.db, context.who, form.active)
    except Outdated as error:
        what = str(error)
    context.appliance.snapshots.refresh()
    return see(PAGE, what)


def _last_training(context: RequestContext) -> Job | None:
    found = job_log.newest(context.appliance.db.folder)
    return next((job for job in found if job.title == trainable.JOB_TITLE), None)
