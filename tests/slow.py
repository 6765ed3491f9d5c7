"""Finds the slow tests. `make test-quick` leaves them out, and `make test` starts with them."""

import re

import pytest

# A test is slow if it, or one of its fixtures, uses one of these names. Mark any other by hand.
_SLOW_PARTS = {"sync_playwright", "Chain", "Mosquitto", "serving", "Popen", "maitre", "Trainer"}
_SLOW_FILE = re.compile(r"^pytestmark = .*pytest\.mark\.slow", re.MULTILINE)


def pytest_ignore_collect(collection_path, config):
    """A quick run does not even import a file that is slow as a whole, or the PyTorch in it."""
    if config.option.markexpr == "not slow" and collection_path.suffix == ".py":
        return bool(_SLOW_FILE.search(collection_path.read_text())) or None
    return None


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in filter(_uses_a_slow_part, items):
        item.add_marker(pytest.mark.slow)
    # Short files come last, so that the workers finish together.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


def _uses_a_slow_part(item):
    fixtures = item._fixtureinfo.name2fixturedefs.values()
    functions = [item.function, *(definitions[-1].func for definitions in fixtures)]
    return any(_SLOW_PARTS.intersection(_names_in(function.__code__)) for function in functions)


def _names_in(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from _names_in(constant)
