"""An uploaded menu. It is merged whenever its page is shown, since others may edit meanwhile."""

from typing import TYPE_CHECKING, NamedTuple

from flask import Response, request

from edge.core.errors import Outdated
from edge.core.wording import Notice
from edge.importing.menu import summaries
from edge.importing.menu.missing import are_many
from edge.importing.uploads.answers import Answers
from edge.importing.uploads.staging import Upload
from edge.menu.model.merge import Answer
from edge.web.console.browser import see
from edge.web.http.routes import RequestContext

if TYPE_CHECKING:
    from edge.importing.menu.service import MenuImport
    from edge.importing.uploads.preview import Preview


class Tried(NamedTuple):
    report: "MenuImport"
    size: str
    notes: list[Notice]
    lost_allergens: Notice | None
    spared: Notice | None
    are_many: bool  # of the dishes that it takes off


def tried(context: RequestContext, upload: Upload, answers: Answers) -> Tried:
    report = _import(context, upload, answers, None)
    return Tried(
        report,
        summaries.menu_size(report.after),
        [*report.file.table.notes, *summaries.menu_checks(report)],
        summaries.lost_allergens(report),
        summaries.spared(report),
        are_many(report.taken_off, report.after),
    )


def use(context: RequestContext, upload: Upload, found: "Preview", digest: str) -> Response | None:
    """None if it would no longer make the changes that have this digest."""
    from edge.importing.uploads import job

    try:
        report = _import(context, upload, found.answers, digest)
    except Outdated:
        return None
    job.finish(context.appliance.db, upload, found)
    context.appliance.snapshots.refresh()
    is_paired = context.appliance.access.current.devices
    next_step = "" if is_paired else " Next, pair a screen under Devices."
    size = summaries.menu_size(report.after)
    return see("/console/menu", f"The menu is saved: {size}.{next_step}")


def _import(
    context: RequestContext, upload: Upload, answers: Answers, previewed: str | None
) -> "MenuImport":
    """A dry run, unless it was previewed."""
    from edge.importing.menu.service import Choices, import_menu

    def answer(key: str) -> Answer | None:
        given = request.form.get(f"clash.{key}")
        return Answer(given) if given in list(Answer) else None

    choices = Choices(answers.overwrite, answer, previewed, answers.missing)
    db, dry_run = context.appliance.db, previewed is None
    return import_menu(db, upload.path, answers.options, choices, who=context.who, dry_run=dry_run)
