"""Whatever a till's service answers, a sync ends with a result or with a reason."""

import json
import random
from contextlib import suppress

import pytest

from edge.core.errors import MaitreError

ODD = [
    None,
    True,
    0,
    -1,
    10**30,
    1e308,
    -0.5,
    "",
    " ",
    "NaN",
    "1e400",
    "-3",
    "x" * 300,
    [],
    {},
    [None],
]
ODD += ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59.000+0000"]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.slow
def test_one_odd_value_in_each_answer_causes_no_fault(till, shop, sync, monkeypatch):
    def spoilt(call):
        status, body, headers = sound(call)
        if (found := list(places(body := json.loads(json.dumps(body))))) and dice.random() < 0.5:
            parent, key = dice.choice(found)
            parent[key] = dice.choice(ODD)
        return status, body, headers

    shop.trade(days=2, a_day=3)
    sync()
    dice, sound, calls = random.Random(0), till.answer, len(till.calls)
    monkeypatch.setattr(till, "answer", spoilt)
    for _ in range(40):
        with suppress(MaitreError):
            sync()
    assert len(till.calls) > calls + 80
