import re
from contextlib import contextmanager

import pytest

from edge.cli.messages import PHRASEBOOK
from edge.core.errors import BadInput


@contextmanager
def refused(pattern):
    """With the words that the command line prints."""
    with pytest.raises(BadInput) as caught:
        yield
    assert re.search(pattern, caught.value.worded(PHRASEBOOK))
