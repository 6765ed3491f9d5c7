"""Without JavaScript, a refused form comes back with what was typed in it.

Its page is rendered again, and the posted values are written into the form's tags. Patterns are
enough to find those, since the templates escape every quote and angle bracket in a value.
"""

import re
from html import escape, unescape
from http import HTTPStatus
from urllib.parse import urlsplit

from flask import current_app, request
from werkzeug.exceptions import HTTPException

from edge.core.errors import BadInput
from edge.web.console.messages import sentence

_PAGE = "form_page"  # a field, since at a second refusal the referrer is the form's own action
_FORM = re.compile(r'(<form method="post" action="([^"]*)"[^>]*>)(.*?)</form>', re.S)
_MAIN = re.compile(r"<main [^>]*>")
_FIELD = re.compile(r"<input [^>]*>|<(select|textarea) .*?</\1>", re.S)


def form_again(error: BadInput) -> str | None:
    """None if the form is not as it was. Old ticks in a newer form would count as changes."""
    address = request.form.get(_PAGE) or request.referrer or ""
    is_by_script = "text/html" not in request.headers.get("Accept", "")
    if request.method != "POST" or is_by_script or not (page := _rendered(address)):
        return None
    for form in _FORM.finditer(page):
        if form[2] == request.path and "data-download" not in form[1] and _was_sent(form[3]):
            kept = f'<input type="hidden" name="{_PAGE}" value="{escape(address)}">'
            fields = _FIELD.sub(lambda field: _filled(field[0]), form[3])
            top = _MAIN.sub(lambda main: main[0] + _problem(error), page[: form.end(1)])
            return top + kept + fields + page[form.end(3) :]
    return None


def _rendered(address: str) -> str | None:
    try:
        url = urlsplit(address)
        if not url.path.startswith("/console/"):
            return None
        asked = {"REQUEST_METHOD": "GET", "PATH_INFO": url.path, "QUERY_STRING": url.query}
        with current_app.request_context(request.environ | asked | {"CONTENT_LENGTH": "0"}):
            response = current_app.make_response(current_app.dispatch_request())
    except (BadInput, HTTPException, ValueError):
        return None
    is_page = response.status_code == HTTPStatus.OK and response.mimetype == "text/html"
    return response.get_data(as_text=True) if is_page else None


def _problem(error: BadInput) -> str:
    text = sentence(error) + (" Choose the file again." if any(request.files.values()) else "")
    return f'<p class="problem" id="failure" role="alert">{escape(text)}</p>'


def _was_sent(form: str) -> bool:
    return all(map(_is_posted, re.findall(r'<input type="hidden"[^>]*>', form)))


def _is_posted(tag: str, name: str = "") -> bool:
    return _attribute(tag, "value") in request.form.getlist(name or _attribute(tag, "name"))


def _filled(field: str) -> str:
    name, kind = _attribute(field, "name"), _attribute(field, "type")
    if kind in ("checkbox", "radio"):
        return _marked(field, "checked", name)
    if kind in ("hidden", "password", "file") or name not in request.form:
        return field
    if field.startswith("<select"):
        return re.sub(r"<option [^>]*>", lambda option: _marked(option[0], "selected", name), field)
    typed = escape(request.form[name])
    if field.startswith("<textarea"):
        return f"{field.partition('>')[0]}>{typed}</textarea>"
    return re.sub(r' value="[^"]*"', "", field).removesuffix(">") + f' value="{typed}">'


def _marked(tag: str, mark: str, name: str) -> str:
    bare = tag.removesuffix(">").removesuffix(f" {mark}")
    return f"{bare} {mark}>" if _is_posted(tag, name) else f"{bare}>"


def _attribute(tag: str, name: str) -> str:
    found = re.match(rf'[^>]*? {name}="([^"]*)"', tag)
    return unescape(found[1]) if found else ""
