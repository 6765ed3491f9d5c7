import pytest

from tests.tills.steps import Wired


@pytest.fixture
def wired(appliance):
    with Wired(appliance) as wired:
        yield wired
