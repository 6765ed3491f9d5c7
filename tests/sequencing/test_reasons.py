from dataclasses import replace

import pytest

from firmware_sim.worlds.guests.habits import HABITS
from tests.sequencing.test_choice import MENU, learned, reasons


@pytest.mark.parametrize("habit", ["edges", "scrolling"])
def test_the_limit_is_given_as_the_reason_exactly_where_a_dish_would_move_without_it(habit):
    policy = learned(HABITS[habit], 300, max_move=1)[1]
    plan = policy.plans["dinner"]
    brief = replace(plan.brief, max_move=None)
    unlimited = reasons(policy.choice.plan(MENU, brief, plan.on_sale, plan.ranking))
    placed = reasons(plan)
    held = {item for item, dish in placed.items() if dish.position != unlimited[item].position}
    assert held
    assert {item for item, dish in placed.items() if "limit on moves" in dish.reason} == held
