"""What an upload would come to. It is kept beside the file, so that any process can make it."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from edge.core.errors import BadInput
from edge.core.wording import Notice
from edge.db import Db, files
from edge.importing import DRY_RUN, sessions, weather
from edge.importing.menu.service import Choices, import_menu
from edge.importing.orders import service as orders
from edge.importing.tabular import sources
from edge.importing.tabular.contents import proposed_in
from edge.importing.tabular.header import Header, best_header, columns_called
from edge.importing.tabular.options import NO_OPTIONS, Options
from edge.importing.tabular.sources import Source
from edge.importing.tabular.table import Table
from edge.importing.uploads import kinds, layouts
from edge.importing.uploads.answers import Answers, Kind
from edge.importing.uploads.staging import Upload
from edge.importing.uploads.totals import Totals, totals_of
from edge.runtime.stored_notices import encoded, revived, storable

_ROWS, _CELL_LENGTH, _COLUMNS = 5, 60, 200


class Preview(Struct):
    answers: Answers
    is_remembered: bool = False
    sheets: list[str] = []
    headings: list[str] = []
    rows: list[list[str]] = []
    columns: dict[str, list[int]] = {}  # by field
    problem: Notice | None = None
    notes: list[Notice] = []
    totals: Totals | None = None


def stored(upload: Upload) -> Preview | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        found = msgspec.json.decode(upload.preview_path.read_bytes(), type=Preview)
        found.problem, found.notes = revived(found.problem), revived(found.notes)
        return found
    return None


def make(db: Db, upload: Upload, answers: Answers | None, who: str) -> Preview:
    """With no answers, it takes those for an earlier file with the same headings."""
    path, before = upload.path, stored(upload)
    preview = Preview(answers or Answers(), sheets=before.sheets if before else [])
    try:
        if answers is None:
            _recall(db, path, preview)
        with sources.opened(path, options := preview.answers.options) as source:
            kind = preview.answers.kind or kinds.kind_of(source)
            preview.answers = structs.replace(preview.answers, kind=kind)
            if source.has_sheets and not options.sheet:
                preview.sheets = source.views
            _show(preview, source, header := best_header(source, kinds.LAYOUTS[kind], options))
        if (table := _try(db, path, preview, who)) is not None and (found := table.header):
            if (found.view, found.line) != (header.view, header.line):
                with sources.opened(path, options) as source:
                    _show(preview, source, found)
            preview.columns = {f: at for f, at in found.places.items() if f in table.headings}
    except BadInput as error:
        preview.problem = storable(error.notice)
        for field, heading in proposed_in(error.notice).items():
            preview.columns[field] = columns_called(heading, preview.headings)[:1]
    preview.notes = [storable(note) for note in preview.notes if note != DRY_RUN]
    files.write_durably(upload.preview_path, encoded(preview), private=True)
    return preview


def _recall(db: Db, path: Path, preview: Preview) -> None:
    """A remembered encoding is only for a file that needs one."""
    with db.read() as tx:
        known = layouts.known(tx)
    others = {answers.options.encoding for answers in known.values()} - {NO_OPTIONS.encoding}
    for encoding in (NO_OPTIONS.encoding, *sorted(others)) if known else ():
        with suppress(BadInput), sources.opened(path, Options(encoding)) as source:
            if found := layouts.recall(known, source, encoding):
                preview.answers, preview.sheets = found, source.views * source.has_sheets
                preview.is_remembered = found.options != NO_OPTIONS
            if found or encoding == NO_OPTIONS.encoding:
                return


def _show(preview: Preview, source: Source, header: Header) -> None:
    rows = kinds.first_rows(source, header, _ROWS)
    used = (n for row in (header.cells, *rows) for n, cell in enumerate(row, 1) if cell)
    width = min(max(used, default=0), _COLUMNS)
    preview.headings, preview.columns = header.cells[:width], header.places
    preview.rows = [[cell[:_CELL_LENGTH] for cell in row[:width]] for row in rows]


def _try(db: Db, path: Path, preview: Preview, who: str) -> Table | None:
    answers, options = preview.answers, preview.answers.options
    match answers.kind:
        case Kind.ORDERS:
            report = orders.added_up(reading := orders.read(db, path, options))
            preview.notes = list(orders.what_was_read(report))
            preview.totals = totals_of(reading, report)
            return reading.file.table
        case Kind.MENU:  # its page merges it again, with the menu as it is by then
            choices = Choices(answers.overwrite, missing=answers.missing)
            table = import_menu(db, path, options, choices, who=who, dry_run=True).file.table
            preview.notes = table.notes
            return table
        case Kind.WEATHER:
            readings = weather.import_weather(db, path, options, dry_run=True)
            preview.notes = weather.summary(readings)
            return readings.table
    preview.notes = sessions.import_sessions(db, path, options, dry_run=True)
    return None
