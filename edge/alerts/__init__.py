"""Telling people of a problem once, and once more when it ends."""
