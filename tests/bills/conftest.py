import pytest

from tests.bills.room import COOKED, EXTRAS, MENU, Room


@pytest.fixture
def floor(office, start):
    office.import_menu(MENU)
    return Room(office, start())


@pytest.fixture
def choices(floor):
    """Gives the burger extras, and makes the steak ask how it is cooked. Ids by name."""
    items = floor.edit("burger", options=[EXTRAS]), floor.edit("steak", options=[COOKED])
    return {c["name"]: c["id"] for item in items for c in item["options"][0]["choices"]}
