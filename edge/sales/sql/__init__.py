"""The tables of sessions and orders."""
