"""TRANSITION: the names that some pages still import."""

from edge.web.console.browser import see
from edge.web.console.forms import Named
from edge.web.http.endpoints import Endpoints as Pages
from edge.web.http.routes import RequestContext

__all__ = ["Named", "Pages", "RequestContext", "see"]
