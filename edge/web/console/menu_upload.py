"""Uploading a menu file: a preview first, which is a dry run."""

from typing import TYPE_CHECKING

from flask import Response, render_template, request
from msgspec import Struct

from edge.access.model import Role
from edge.core.errors import BadInput, Outdated
from edge.importing.menu.missing import Missing, are_many
from edge.importing.menu.summaries import (
    columns_read,
    lost_allergens,
    menu_checks,
    menu_size,
    spared,
)
from edge.importing.staging import Staging
from edge.importing.tabular.options import DateOrder, DecimalMark, Options
from edge.menu.model.merge import Answer
from edge.web.console.browser import see
from edge.web.console.messages import sentence
from edge.web.http import offload
from edge.web.http.routes import RequestContext, route

if TYPE_CHECKING:
    from edge.importing.menu.service import MenuImport

ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Windows, Western Europe",
    "utf-16": "Unicode text (UTF-16)",
}
COLUMNS = {
    "item": "Name",
    "price": "Price",
    "category": "Category",
    "size": "Size",
    "sellable": "For-sale",
    "archived": "Hidden",
}


class Upload(Struct):
    key: str = ""
    encoding: str = "utf-8"
    sheet: str | None = None
    location: str | None = None
    decimal_mark: DecimalMark | None = None
    dates: DateOrder | None = None
    item: str | None = None
    price: str | None = None
    category: str | None = None
    size: str | None = None
    sellable: str | None = None
    archived: str | None = None
    skip_allergens: bool = False
    skip_sale_marks: bool = False
    skip_bad_rows: bool = False
    no_header: bool = False
    overwrite: bool = False
    missing: Missing | None = None
    previewed: str | None = None

    @property
    def options(self) -> Options:
        if self.encoding not in ENCODINGS:
            raise BadInput("unlisted_encoding", "Choose one of the listed encodings.")
        columns = [(name, given) for name in COLUMNS if (given := getattr(self, name))]
        columns += [("allergens", "")] * self.skip_allergens
        columns += [("sellable", ""), ("archived", "")] * self.skip_sale_marks
        layout = self.sheet, self.no_header, tuple(columns)
        return Options(
            *(self.encoding, *layout, self.location, self.decimal_mark),
            dates=self.dates,
            skip_bad_rows=self.skip_bad_rows,
        )


@route("GET", "/console/menu/upload", Role.MANAGER)
def choose_file(context: RequestContext) -> str:
    return _page(Upload())


@route("POST", "/console/menu/upload", Role.MANAGER, takes_files=True, pool=offload.management)
def preview(context: RequestContext, form: Upload) -> str:
    if file := request.files.get("file"):
        form.key = _staging(context).keep(file.filename or "", file.read())
    elif not form.key:
        raise BadInput("no_file_chosen", "Choose a file first.")
    return _preview(context, form)


@route("POST", "/console/menu/use", Role.MANAGER, pool=offload.management)
def use(context: RequestContext, form: Upload) -> Response | str:
    try:
        report = _import(context, form, dry_run=False)
    except Outdated as error:
        return _preview(context, form, sentence(error))
    _staging(context).discard(form.key)
    context.appliance.snapshots.refresh()
    is_paired = context.appliance.access.current.devices
    next_step = "" if is_paired else " Next, pair a screen under Devices."
    return see("/console/menu", f"The menu is saved: {menu_size(report.after)}.{next_step}")


def _preview(context: RequestContext, form: Upload, warning: str = "") -> str:
    form.previewed = None
    try:
        report = _import(context, form, dry_run=True)
    except BadInput as error:
        return _page(form, problem=sentence(error))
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

    path = _staging(context).path(form.key)
    choices = Choices(form.overwrite, answer, form.previewed, form.missing)
    return import_menu(
        context.appliance.db, path, form.options, choices, who=context.who, dry_run=dry_run
    )


def _page(
    form: Upload, report: "MenuImport | None" = None, problem: str = "", warning: str = ""
) -> str:
    return render_template(
        "console/upload.html",
        form=form,
        report=report,
        problem=problem,
        warning=warning,
        size=report and menu_size(report.after),
        notes=report and [*report.file.table.notes, *menu_checks(report)],
        lost_allergens=report and lost_allergens(report),
        read=report and columns_read(report),
        spared=report and spared(report),
        are_many=report and are_many(report.taken_off, report.after),
        encodings=ENCODINGS,
        columns=COLUMNS,
    )


def _staging(context: RequestContext) -> Staging:
    return Staging(context.appliance.db.folder)
