"""Long work: starting it from a page, following it, and cancelling it."""

from collections.abc import Iterable
from concurrent.futures import Future, wait

from flask import Response, render_template
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import BadInput
from edge.core.wording import Notice
from edge.runtime import job_log, jobs
from edge.web.console.browser import see
from edge.web.http.routes import RequestContext, Serial, route

PAGE = "/console/jobs"
QUICK_S = 15  # a job that ends within this answers the form itself


class Chosen(Struct):
    id: Serial


@route("GET", PAGE, Role.MANAGER)
def list_jobs(context: RequestContext) -> str:
    found, downloads = job_log.newest(context.appliance.db.folder), context.appliance.downloads
    return render_template("console/jobs.html", jobs=found, downloads=downloads)


@route("POST", f"{PAGE}/cancel", Role.MANAGER)
def cancel_job(context: RequestContext, form: Chosen) -> Response:
    is_stopping = job_log.cancel(context.appliance.db.folder, form.id)
    return see(PAGE, "" if is_stopping else "That job had ended already.")


def start(
    context: RequestContext, title: str, work: jobs.Work, pass_fds: Iterable[int] = ()
) -> tuple[int, Future[jobs.Ending]]:
    """It waits a little. If the job is not done by then, send the user to `PAGE`."""
    folder = context.appliance.db.folder
    under_way = [job for job in job_log.newest(folder) if not job.is_over]
    if any(job.title == title for job in under_way):
        raise BadInput("job_under_way", "That is under way already. Follow it under Jobs.")
    id, ending = jobs.start(folder, title, context.who, work, pass_fds)
    if not id:  # the card takes no record, so no page could show it
        wait([ending])
    elif not under_way:
        wait([ending], QUICK_S)
    return id, ending


def quick_result(ending: Future[jobs.Ending]) -> list[Notice] | None:
    """None while the job runs. If it has failed, this raises its error."""
    if not ending.done():
        return None
    job, error = ending.result()
    if isinstance(error, Exception):
        raise error
    return None if error else job.result
