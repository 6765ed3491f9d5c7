"""Uploading a menu file: a preview first, which is a dry run."""

import re
from typing import TYPE_CHECKING

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import BadInput, Outdated
from edge.importing.menu.summaries import lost_allergens, menu_checks, menu_size
from edge.importing.staging import Staging
from edge.importing.tabular.options import DecimalMark, Options
from edge.importing.tabular.sources import NotText
from edge.menu.model.merge import Answer
from edge.web.console.browser import see
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

if TYPE_CHECKING:
    from edge.importing.menu.service import MenuImport

ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Windows, Western Europe",
    "utf-16": "Unicode text (UTF-16)",
}
COLUMNS = {"item": "Name", "price": "Price", "category": "Category", "size": "Size"}
# A message for the command line ends in flags. Here the form has a field for each.
_FLAGS = re.compile(r"(?:[;,] (?:or )?[^;,]*?)?--[a-z].*")
_NOT_TEXT = (
    "This file cannot be read. Save it as xlsx or \u201cCSV UTF-8\u201d; a PDF or an old .xls will "
    "not do. If it is a CSV from Windows, you can choose its text encoding below instead."
)


class Upload(Struct):
    key: str = ""
    encoding: str = "utf-8"
    sheet: str | None = None
    location: str | None = None
    decimal_mark: DecimalMark | None = None
    item: str | None = None
    price: str | None = None
    category: str | None = None
    size: str | None = None
    skip_allergens: bool = False
    no_header: bool = False
    overwrite: bool = False
    previewed: str | None = None

    @property
    def options(self) -> Options:
        if self.encoding not in ENCODINGS:
            raise BadInput("Choose one of the listed encodings.")
        columns = [(name, given) for name in COLUMNS if (given := getattr(self, name))]
        columns += [("allergens", "")] * self.skip_allergens
        told = self.encoding, self.sheet, self.no_header, tuple(columns), self.location
        return Options(*told, self.decimal_mark)


@route("GET", "/console/menu/upload", Role.MANAGER)
def choose_file(context: RequestContext) -> str:
    return _page(Upload())


@route("POST", "/console/menu/upload", Role.MANAGER, takes_files=True, pool=offload.management)
def preview(context: RequestContext, form: Upload) -> str:
    if file := request.files.get("file"):
        form.key = _staging(context).keep(file.filename or "", file.read())
    elif not form.key:
        raise BadInput("Choose a file first.")
    return _preview(context, form)


@route("POST", "/console/menu/use", Role.MANAGER, pool=offload.management)
def use(context: RequestContext, form: Upload) -> Response | str:
    try:
        report = _import(context, form, dry_run=False)
    except Outdated as error:
        return _preview(context, form, str(error))
    except BadInput as error:
        raise BadInput(_for_a_browser(context, form, error)) from None
    _staging(context).discard(form.key)
    context.appliance.snapshots.refresh()
    next_step = (
        "" if context.appliance.access.current.devices else " Next, pair a screen under Devices."
    )
    return see("/console/menu", f"The menu is saved: {menu_size(report.after)}.{next_step}")


def _preview(context: RequestContext, form: Upload, warning: str = "") -> str:
    form.previewed = None
    try:
        report = _import(context, form, dry_run=True)
    except BadInput as error:
        return _page(form, problem=_for_a_browser(context, form, error))
    form.previewed = report.digest
    return _page(form, report, warning=warning)


def _import(context: RequestContext, form: Upload, dry_run: bool) -> "MenuImport":
    from edge.importing.menu.service import (
        Choices,
        import_menu,  # few runs need it
    )

    def answer(key: str) -> Answer | None:
        given = None if dry_run else request.form.get(f"clash.{key}")
        return Answer(given) if given in list(Answer) else None

    path, choices = (
        _staging(context).path(form.key),
        Choices(form.overwrite, answer, form.previewed),
    )
    return import_menu(
        context.appliance.db, path, form.options, choices, who=context.who, dry_run=dry_run
    )


def _page(
    form: Upload, report: "MenuImport | None" = None, problem: str = "", warning: str = ""
) -> str:
    notes = [*report.file.table.notes, *menu_checks(report)] if report else []
    return render_template(
        "console/upload.html",
        form=form,
        report=report,
        problem=problem,
        warning=warning,
        size=report and menu_size(report.after),
        notes=[_without_flags(str(note)) for note in notes],
        lost_allergens=report and lost_allergens(report),
        encodings=ENCODINGS,
        columns=COLUMNS,
    )


def _for_a_browser(context: RequestContext, form: Upload, error: BadInput) -> str:
    if isinstance(error, NotText):
        return _NOT_TEXT
    return _without_flags(str(error).replace(f"{_staging(context).path(form.key).parent}/", ""))


def _without_flags(message: str) -> str:
    choices = re.search(r"with one of (.*?)\.?$", message)
    hint = f" (one of {choices[1]})" if choices else ""
    return _FLAGS.sub(
        lambda _: f". Say more under \u201cHow to read the file\u201d{hint}.", message
    )


def _staging(context: RequestContext) -> Staging:
    return Staging(context.appliance.db.folder)
