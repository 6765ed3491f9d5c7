"""Work that Python and the libraries would repeat for every test, with the same result."""

import os
import sys
from functools import cache
from types import SimpleNamespace

import jinja2
import sqlite_utils.db
from werkzeug.routing import Rule

_compiled = {}
_templates = jinja2.MemcachedBytecodeCache(
    SimpleNamespace(get=_compiled.get, set=_compiled.__setitem__)
)


def take():
    _keep_bytecode()
    _split_each_sql_script_once()
    _compile_url_builders_when_used()


def share_templates(app):
    app.jinja_env.bytecode_cache = _templates


def _keep_bytecode():
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def _split_each_sql_script_once():
    """sqlite-utils does that a character at a time, for every new database."""
    split = sqlite_utils.db._iter_complete_sql_statements
    sqlite_utils.db._iter_complete_sql_statements = cache(lambda script: tuple(split(script)))


def _compile_url_builders_when_used():
    """Werkzeug compiles two for each route of each app, and few are ever called."""
    compile_builder = Rule._compile_builder

    def when_used(rule, append_unknown=True):
        return lambda *given, **values: compile_builder(rule, append_unknown)(*given, **values)

    Rule._compile_builder = when_used
