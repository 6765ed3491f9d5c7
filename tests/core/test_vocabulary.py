from datetime import date, datetime

import numpy as np
import pytest

from edge.core.errors import BadInput
from edge.core.money import Currency
from edge.core.names import slug
from edge.core.settings import Settings, now
from edge.experiments.model.targets import SessionOutcome, Target
from edge.impressions.model import Sequence
from edge.menu.model.menu import Category, Item, Menu


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("COBRA ( LARGE )", "cobra-large"),
        ("Käsespätzle", "kasespatzle"),
        ("Ka\u0308sespa\u0308tzle", "kasespatzle"),
        ("Coke 1.5 ltr", "coke-1-5-ltr"),
        ("カツカレー", "カツカレー"),
        ("पनीर टिक्का", "पनीर-टिक्का"),
    ],
)
def test_a_name_always_gives_the_same_id(name, id):
    assert slug(name) == id


def test_names_without_letters_or_of_great_length_get_distinct_short_ids():
    ids = {slug(name) for name in ("🍕", "🍔", "a" * 199, "a" * 200)}
    assert len(ids) == 4
    assert all(0 < len(id) <= 128 for id in ids)


@pytest.mark.parametrize(
    ("code", "text"), [("jpy", "JPY 123,456"), ("EUR", "EUR 1,234.56"), ("KWD", "KWD 123.456")]
)
def test_minor_units_follow_the_currency(code, text):
    assert Currency.named(code).format(123456) == text


@pytest.mark.parametrize("given", [("POUNDS", "UTC"), ("GBP", "London"), ("GBP", "../zone")])
def test_unknown_currency_or_zone_is_refused(given):
    with pytest.raises(BadInput, match="such as"):
        Settings.new(*given)


@pytest.mark.parametrize(
    ("local", "day"),
    [
        ("2026-01-10T00:50", date(2026, 1, 9)),
        ("2026-03-29T03:59", date(2026, 3, 28)),  # the clocks went forward at 01:00
        ("2026-03-29T04:00", date(2026, 3, 29)),
        ("2026-10-25T03:59", date(2026, 10, 24)),  # and back at 02:00
        ("2026-10-25T04:00", date(2026, 10, 25)),
    ],
)
def test_business_day_turns_at_four_local(local, day):
    settings = Settings.new("GBP", "Europe/London")
    assert settings.business_day(settings.to_utc(datetime.fromisoformat(local))) == day


def test_targets():
    assert [SessionOutcome(3000, 1800, (5, 4), 9).value(t) for t in Target] == [
        3000,
        1800,
        100,
        4.5,
        9,
    ]
    assert [SessionOutcome(0, 0).value(t) for t in Target] == [0, 0, None, None, None]


def test_positions_count_only_what_was_served_within_each_category():
    a, b, c, d = (Item(name, name, 1) for name in "abcd")
    menu = Menu(1, (Category("x", "x", (a, b, c)), Category("y", "y", (d, a))))
    ranking = np.array([2, 1, 0, 4, 3], np.uint16)
    sequence = Sequence("s", 1, "1", now(), 1, "correlation", menu, ranking, frozenset("b"))
    assert sequence.first_positions().tolist() == [2, 0, 1, 2, 1]
