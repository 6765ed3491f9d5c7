from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from edge.experiments.model.targets import Coefficient, SessionOutcome, Target
from edge.sequencing.model.window import Window

pytestmark = pytest.mark.filterwarnings("ignore::scipy.stats.DegenerateDataWarning")

DISHES = 3
SCIPY = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}

outcomes = st.builds(
    SessionOutcome,
    tab_value=st.sampled_from([0, 1500, 1501]) | st.integers(0, 10**6),
    duration_s=st.sampled_from([0, 600]) | st.integers(10, 10**5).map(lambda tenths: tenths / 10),
    stars=st.lists(st.integers(1, 5), max_size=4).map(tuple),
)
# Position 0 is an absent dish, a repeated key is a revision, and no outcome takes a session back.
events = st.tuples(
    st.integers(0, 40),
    st.lists(st.integers(0, 5), min_size=DISHES, max_size=DISHES),
    st.one_of(outcomes, outcomes, outcomes, st.none()),
)


def gamma_by_counting_pairs(x, y):
    signs = [
        np.sign((a - c) * (b - d)) for (a, b), (c, d) in combinations(zip(x, y, strict=True), 2)
    ]
    concordant, discordant = signs.count(1), signs.count(-1)
    return (concordant - discordant) / (concordant + discordant)


def reference(x, y, coefficient):
    if len(set(x)) < 2 or len(set(y)) < 2:
        return np.nan
    if coefficient == "gamma":
        return gamma_by_counting_pairs(x, y)
    return SCIPY[coefficient](x, y).statistic


def assert_matches_references(window, sessions, target):
    known = [(x, y) for x, outcome in sessions if (y := outcome.value(target)) is not None]
    for coefficient in Coefficient:
        found = window.correlations(target, coefficient)
        assert found.sessions == len(known)
        for dish, value in enumerate(found.values):
            x = [float(positions[dish]) for positions, _ in known if positions[dish]]
            y = [float(y) for positions, y in known if positions[dish]]
            assert found.dish_sessions[dish] == len(x)
            assert value == pytest.approx(reference(x, y, coefficient), abs=1e-9, nan_ok=True)


@settings(max_examples=150)
@given(st.lists(events, min_size=8, max_size=60), st.integers(2, 30), st.integers(0, 60))
@pytest.mark.slow
def test_coefficients_match_scipy_and_a_pair_count(history, capacity, first_asked):
    window, kept = Window(DISHES, capacity), {}
    for step, (key, positions, outcome) in enumerate(history):
        if step >= first_asked:  # from here on the sums are updated, not built afresh
            for target in Target:
                window.correlations(target, Coefficient.GAMMA)
        kept.pop(key, None)
        if outcome is None:
            window.discard(key)
        else:
            window.put(key, np.array(positions, np.uint16), outcome)
            kept = dict([*kept.items(), (key, (positions, outcome))][-capacity:])
    for target in Target:
        assert_matches_references(window, kept.values(), target)


@pytest.mark.slow
def test_nothing_drifts_after_huge_tabs_have_passed_through():
    random, window, sessions = np.random.default_rng(0), Window(DISHES, 300), []
    for number in range(2000):
        tab = 10**12 if number < 1500 and number % 7 == 0 else int(random.integers(900, 910))
        sessions.append((random.integers(0, 6, DISHES, np.uint16), SessionOutcome(tab, 7.3)))
        window.put(number, *sessions[-1])
        window.correlations(Target.REVENUE_RATE, Coefficient.PEARSON)
    assert_matches_references(window, sessions[-300:], Target.REVENUE_RATE)


def test_a_long_category_matches_too():
    random, window = np.random.default_rng(0), Window(DISHES)
    tabs = random.integers(0, 50, 200).tolist()
    sessions = [
        (random.integers(0, 300, DISHES, np.uint16), SessionOutcome(tab, 60)) for tab in tabs
    ]
    for number, (positions, outcome) in enumerate(sessions):
        window.put(number, positions, outcome)
    assert_matches_references(window, sessions, Target.TAB_VALUE)


def stars_at_positions_1_to_5(stars):
    window = Window(1)
    for position, given_stars in enumerate(stars, 1):
        outcome = SessionOutcome(1, 1, (given_stars,) if given_stars else ())
        window.put(position, np.array([position], np.uint16), outcome)
    return window.correlations(Target.FEEDBACK, Coefficient.SPEARMAN)


def test_a_session_without_stars_is_left_out():
    found = stars_at_positions_1_to_5([5, None, 4, 3, 2])
    assert (found.sessions, found.values[0]) == (4, -1.0)


def test_all_five_stars_is_undefined():
    assert np.isnan(stars_at_positions_1_to_5([5] * 5).values[0])
