"""TRANSITION: for a browser test."""

from edge.web.http.routes import ROUTES as pages

__all__ = ["pages"]
