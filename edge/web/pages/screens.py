"""The pages for tablets, boards and cashiers.

They are public and hold no data. Each keeps its device's token, and calls the same API as any app.
"""

from flask import Response, make_response, render_template, request

from edge.web.pages.routes import Pages, see
from edge.web.site import Site

pages = Pages()


@pages.add("GET", "/pair")
@pages.add("GET", "/tablet")
@pages.add("GET", "/board")
@pages.add("GET", "/till")
def screen(site: Site) -> Response | str:
    return render_template(f"{request.path[1:]}.html") if site.appliance else see("/setup")


@pages.add("GET", "/offline.js")
def offline_worker(site: Site) -> Response:
    """At the root, since a service worker serves only the paths below its own."""
    response = make_response(render_template("offline.js"))
    response.content_type = "text/javascript; charset=utf-8"
    return response
