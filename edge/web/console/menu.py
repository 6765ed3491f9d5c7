"""The Menu page, with its photos and its download."""

import io
from operator import attrgetter
from pathlib import PurePath

from flask import Response, render_template, request, send_file

from edge.access.model import Role
from edge.core.errors import BadCell, BadInput, NotFound
from edge.menu import editing, pictures
from edge.menu.model.lookup import items_called
from edge.menu.pictures import Photo
from edge.menu.sql import photos
from edge.web.console.browser import see
from edge.web.console.menu_fields import Chosen
from edge.web.http import offload
from edge.web.http.answers import as_picture
from edge.web.http.routes import RequestContext, route

_MOST_PHOTOS = 100
_ENDED_SHOWN = 3  # the others are in their categories


@route("GET", "/console/menu", Role.MANAGER)
def menu(context: RequestContext) -> str:
    now = context.config.availability()
    dated = sorted((i for i in now.menu.items.values() if i.last_day), key=attrgetter("last_day"))
    ended = [item for item in reversed(dated) if item.id in now.ended]
    specials = dated[len(ended) :] + ended[:_ENDED_SHOWN]
    return render_template("console/menu.html", availability=now, specials=specials)


@route("GET", "/console/menu.csv", Role.MANAGER)
def download(context: RequestContext) -> Response:
    from edge.importing.menu.download import current_rows  # here, to keep it out of a usual run
    from edge.importing.tabular import writing

    with context.appliance.db.read() as tx:
        writing.write(text := io.StringIO(), current_rows(tx))
    data = io.BytesIO(text.getvalue().encode(writing.ENCODING))
    return send_file(data, "text/csv", as_attachment=True, download_name="menu.csv")


@route("GET", "/console/photo", Role.STAFF)
def photo(context: RequestContext, form: Chosen) -> Response:
    return Response(*as_picture(context.appliance.read(photos.jpeg, form.id)))


@route("POST", "/console/menu/photos", Role.MANAGER, takes_files=True, pool=offload.management)
def save_photos(context: RequestContext) -> Response:
    """Each file is named after its dish."""
    files = list(filter(None, request.files.getlist("photos")))
    if not 0 < len(files) <= _MOST_PHOTOS:
        raise BadInput("photo_count", "Choose 1 to {n} pictures.", n=_MOST_PHOTOS)
    found: dict[str, Photo] = {}
    unmatched = []
    for name, file in ((file.filename or "", file) for file in files):
        try:
            items = items_called(context.config.menu, PurePath(name).stem, hint=False)
            found |= dict.fromkeys((item.id for item in items), prepared_photo(name, file.read()))
        except NotFound:
            unmatched.append(name)
    saved = context.edit(lambda editor: editing.set_photos(editor, found))
    added = f"Added {len(files) - len(unmatched)} of {len(files)} photos."
    missed = f" No dish is named like {', '.join(unmatched[:5])}." if unmatched else ""
    return see("/console/menu", added + missed, saved.change)


def prepared_photo(name: str, data: bytes) -> Photo:
    try:
        return pictures.prepared(data)
    except BadCell as error:
        raise BadInput("bad_photo", "“{name}” {why}.", name=name, why=error.notice) from None
