"""The earnings page in the states that need weeks of trade."""

import random
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from edge.core.settings import now
from tests.browser.pages import meets_aa
from tests.support import line, order, session


@pytest.fixture
def traded(appliance, tablet, board, manager, stocked):
    """Tables of `choice` take dearer dishes, and cars that get suggestions add a drink."""
    manager.put("/v1/experiments/menu", arms={"owner": 1, "correlation": 1, "choice": 1})
    manager.put("/v1/experiments/board", arms={"none": 1, "popular": 1})
    dice, ids = random.Random(0), [tablet.poll(str(n))[0] for n in range(180)]
    arms, tables, cars = dict(stocked.rows("SELECT id, arm FROM sequences")), [], []
    for number, id in enumerate(ids):
        dish = "burger" if arms[id] == "choice" else "soup"
        at = (now() - timedelta(days=number % 10)).isoformat()
        lines = [line(dish), line("cola", dice.choice([1, 1, 30]))]
        tables.append(session(str(number), id, lines, started_at=at))
        source, _ = board.suggest("burger", order=str(number))
        cars.append(order(str(number), ["burger", *["cola"] * (source != "none")]))
    tablet.upload("sessions", *tables)
    board.upload("orders", *cars)
    appliance.stop()


def test_the_mix_and_attach_rates_meet_wcag_aa_and_fit_a_phone(traded, house):
    house.serve()
    owner = house.console()
    owner.goto(f"{house.url}/console/earnings")
    expect(owner.get_by_text("Guests choose dearer dishes, worth")).not_to_have_count(0)
    expect(owner.get_by_role("table", name="Cars that leave with")).to_be_visible()
    meets_aa(owner)
