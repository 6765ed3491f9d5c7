"""Ranking the next item. Nothing here knows the database."""
