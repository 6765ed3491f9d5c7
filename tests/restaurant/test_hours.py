from datetime import datetime

import pytest

from edge.errors import BadInput
from edge.restaurant.hours import is_open, tidied


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("6:00 - 11:00", "Mon-Sun 06:00-11:00"),
        ("monday to friday: 6am\u20132.30pm", "Mon-Fri 06:00-14:30"),
        ("Sat, Sun 12pm-12am", "Sat,Sun 12:00-24:00"),
        ("Fri-Mon 22:00-02:00", "Mon,Fri,Sat,Sun 22:00-02:00"),
        ("Sunday", "Sun 00:00-24:00"),
    ],
)
def test_hours_as_people_type_them(typed, stored):
    assert tidied([typed]) == tidied([stored]) == (stored,)


@pytest.mark.parametrize(
    "typed", ["9-5", "9:00-5:00", "T 09:00-10:00", "25:00-26:00", "09:00-09:00", "Fri-", "13pm-2pm"]
)
def test_hours_that_could_be_misread_are_refused(typed):
    with pytest.raises(BadInput, match="hours: "):
        tidied([typed])


def test_sunday_night_runs_into_monday_and_closing_time_is_closed():
    times = ("01-11T21:59", "01-11T22:00", "01-12T01:59", "01-12T02:00")
    found = [is_open(("Sun 22:00-02:00",), datetime.fromisoformat(f"2026-{t}")) for t in times]
    assert found == [False, True, True, False]
