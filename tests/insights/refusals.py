"""Errors as the command line words them, with the flag that helps."""

import re
from contextlib import contextmanager

import pytest

from edge.cli.messages import PHRASEBOOK
from edge.core.errors import BadInput


@contextmanager
def refused(pattern):
    with pytest.raises(BadInput) as raised:
        yield
    assert re.search(pattern, raised.value.worded(PHRASEBOOK))
