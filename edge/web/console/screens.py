"""The pages for tablets, boards and cashiers.

They are public and hold no data. Each keeps its device's token, and calls the same API as any app.
"""

from flask import Response, make_response, render_template, request
from werkzeug.exceptions import NotFound

from edge.app.site import Site
from edge.system import authority
from edge.web.console.browser import see
from edge.web.http.routes import route


@route("GET", "/pair")
@route("GET", "/tablet")
@route("GET", "/board")
@route("GET", "/till")
def screen(site: Site) -> Response | str:
    return render_template(f"{request.path[1:]}.html") if site.appliance else see("/setup")


@route("GET", "/offline.js")
def offline_worker(site: Site) -> Response:
    """At the root, since a service worker serves only the paths below its own."""
    response = make_response(render_template("offline.js"))
    response.content_type = "text/javascript; charset=utf-8"
    return response


# How a screen comes to trust the box's HTTPS. These are the only pages served without it.


@route("GET", "/trust")
def explain(site: Site) -> str:
    if (fingerprint := authority.fingerprint_in(site.first_run.folder)) is None:
        raise NotFound
    return render_template("trust.html", fingerprint=fingerprint, secure=f"https://{request.host}/")


@route("GET", "/trust/maitre.crt")
def download(site: Site) -> Response:
    if (certificate := authority.certificate(site.first_run.folder)) is None:
        raise NotFound
    # With this type, and not as an attachment, iOS offers to install it.
    return Response(certificate, content_type="application/x-x509-ca-cert")
