from collections import Counter

import pytest

from edge.experiments.model.arms import BoardShares
from edge.experiments.model.assignment import assign, keyed_hash

SHARES = BoardShares(popular=20, model=80)


def arms(secret=b"k", period=1):
    return [assign(SHARES, secret, period, car) for car in range(5000)]


def test_arms_get_their_shares_and_an_arm_without_one_gets_nobody():
    counts = Counter(arms())
    assert set(counts) == {"popular", "model"}
    assert counts["popular"] / 5000 == pytest.approx(0.2, abs=0.02)


def test_assignment_repeats_but_depends_on_the_secret_and_the_period():
    assert arms() == arms()
    assert arms() != arms(secret=b"other")
    assert arms() != arms(period=2)


def test_device_1_session_23_is_not_device_12_session_3():
    assert keyed_hash(b"k", 1, "23") != keyed_hash(b"k", 12, "3")
