"""Importing a file: read all of it, then write all of it or nothing.

A dry run does the same work, and rolls it back.
"""
