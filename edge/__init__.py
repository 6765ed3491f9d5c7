"""Maitre: decides what a restaurant's screens show first."""

__version__ = "0.1.0"
