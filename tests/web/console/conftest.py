import pytest

from tests.bills.conftest import choices, floor
from tests.web.console.waiters import Waiter

__all__ = ["choices", "floor"]


@pytest.fixture
def waiter(floor):
    floor.office.add_login("owner", "manager")
    return Waiter(floor.appliance.person("staff"))
