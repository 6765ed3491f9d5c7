"""The pages for tablets, boards and cashiers.

They are public and hold no data. Each keeps its device's token, and calls the same API as any app.
"""

from flask import Response, make_response, render_template

from edge.web.pages.routes import Pages, see
from edge.web.site import Site

pages = Pages()


def _screen(site: Site, name: str) -> Response | str:
    return render_template(f"{name}.html") if site.appliance else see("/setup")


@pages.add("GET", "/pair")
def pair(site: Site) -> Response | str:
    return _screen(site, "pair")


@pages.add("GET", "/tablet")
def tablet(site: Site) -> Response | str:
    return _screen(site, "tablet")


@pages.add("GET", "/board")
def board(site: Site) -> Response | str:
    return _screen(site, "board")


@pages.add("GET", "/till")
def till(site: Site) -> Response | str:
    return _screen(site, "till")


@pages.add("GET", "/offline.js")
def offline_worker(site: Site) -> Response:
    """At the root, since a service worker serves only the paths below its own."""
    response = make_response(render_template("offline.js"))
    response.content_type = "text/javascript; charset=utf-8"
    return response
