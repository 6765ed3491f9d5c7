"""Previewing and importing an upload, as jobs."""

from contextlib import suppress

from edge.core.errors import MaitreError
from edge.core.wording import Notice
from edge.db import Db
from edge.importing import DRY_RUN, job
from edge.importing.uploads import layouts, preview
from edge.importing.uploads.answers import Answers, Kind
from edge.importing.uploads.preview import Preview
from edge.importing.uploads.staging import Upload
from edge.runtime import jobs


def of_preview(upload: Upload, answers: Answers | None, who: str) -> list[Notice]:
    jobs.progress("Opening the file")
    with Db(upload.data_folder) as db:
        preview.make(db, upload, answers, who)
    return [DRY_RUN]


def of_import(upload: Upload, previewed: Preview, who: str) -> list[Notice]:
    """Of anything but a menu."""
    reading = upload.data_folder, upload.path, previewed.answers.options, False
    match previewed.answers.kind:
        case Kind.ORDERS:
            summary = job.of_orders(*reading, who)
        case Kind.WEATHER:
            summary = job.of_weather(*reading)
        case _:
            summary = job.of_sessions(*reading)
    with Db(upload.data_folder) as db:
        finish(db, upload, previewed)
    return summary


def finish(db: Db, upload: Upload, previewed: Preview) -> None:
    # The import is stored, so it must not be reported as failed.
    with suppress(MaitreError), db.write() as tx:
        layouts.remember(tx, previewed.headings, previewed.answers)
    upload.forget_file()
