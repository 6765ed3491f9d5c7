from datetime import datetime

import pytest

from edge.core.errors import BadInput
from edge.menu.model.hours import is_open, tidied


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("6:00 - 11:00", "Mon-Sun 06:00-11:00"),
        ("monday to friday: 6am\u20132.30pm", "Mon-Fri 06:00-14:30"),
        ("Sat, Sun 12pm-12am", "Sat,Sun 12:00-24:00"),
        ("Fri-Mon 22:00-02:00", "Mon,Fri,Sat,Sun 22:00-02:00"),
        ("Sunday", "Sun 00:00-24:00"),
        ("5:30-10:00pm", "Mon-Sun 17:30-22:00"),
        ("7-11am", "Mon-Sun 07:00-11:00"),
        ("weekdays 7am-11am", "Mon-Fri 07:00-11:00"),
        ("Sat & Sun 8am-11am", "Sat,Sun 08:00-11:00"),
        ("7am - noon", "Mon-Sun 07:00-12:00"),
        ("11:30-2:30pm", "Mon-Sun 11:30-14:30"),
        ("12-3 p.m.", "Mon-Sun 12:00-15:00"),
        ("9am-5:00", "Mon-Sun 09:00-17:00"),
        ("5pm-10:00", "Mon-Sun 17:00-22:00"),
        ("Fridays and Saturdays from 10pm till 2", "Fri,Sat 22:00-02:00"),
        ("Weekends 12 noon to midnight", "Sat,Sun 12:00-24:00"),
        ("6-midnight", "Mon-Sun 18:00-24:00"),
        ("midnight-4", "Mon-Sun 00:00-04:00"),
        ("Tues. thru Thurs. - 5-1am", "Tue-Thu 17:00-01:00"),
        ("7a-11a every day", "Mon-Sun 07:00-11:00"),
        ("Mon/Weds 17-22", "Mon,Wed 17:00-22:00"),
        ("Sunday all day", "Sun 00:00-24:00"),
        ("06:00-2pm", "Mon-Sun 06:00-14:00"),
        ("11:00-02:00", "Mon-Sun 11:00-02:00"),
        ("Mon 11am-10am", "Mon 11:00-10:00"),
    ],
)
def test_hours_as_people_type_them(typed, stored):
    assert tidied([typed]) == tidied([stored]) == (stored,)


@pytest.mark.parametrize(
    "typed",
    [
        "9-5",
        "9:00-5:00",
        "5:30-10:00",
        "3:00-6:00",
        "T 09:00-10:00",
        "25:00-26:00",
        "09:00-09:00",
        "Fri-",
        "13pm-2pm",
        "Mon 7-11am, Sat",
        "every",
        "123-4pm",
    ],
)
def test_hours_that_could_be_misread_are_refused(typed):
    with pytest.raises(BadInput, match="hours: "):
        tidied([typed])


@pytest.mark.parametrize(
    "typed", ["7-11", "12:30-2:30", "11:00-10:00", "11:00-1am", "12-2am", "05:30-10:00pm"]
)
def test_hours_that_could_be_morning_or_evening_ask_for_am_or_pm(typed):
    with pytest.raises(BadInput, match="add am or pm"):
        tidied([typed])


@pytest.mark.parametrize(
    "typed", ["Mon-Fri 12-3pm & 6-10pm, Sat 6-11pm", "12-3pm, 6-10pm weekdays, 6-11pm Sat"]
)
def test_one_line_may_hold_several_stretches(typed):
    assert tidied([typed]) == ("Mon-Fri 12:00-15:00", "Mon-Fri 18:00-22:00", "Sat 18:00-23:00")


def test_sunday_night_runs_into_monday_and_closing_time_is_closed():
    times = ("01-11T21:59", "01-11T22:00", "01-12T01:59", "01-12T02:00")
    found = [is_open(("Sun 22:00-02:00",), datetime.fromisoformat(f"2026-{t}")) for t in times]
    assert found == [False, True, True, False]
