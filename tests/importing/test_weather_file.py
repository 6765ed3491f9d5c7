import pytest

from edge.importing.tabular.options import Options
from edge.importing.weather import import_weather
from edge.suggesting.sql import past_orders
from tests.insights.refusals import refused
from tests.support import order

ORDERS = "Order,Date,Item\n1,2026-07-13 19:40,Tea\n2,2026-07-14 00:20,Tea\n3,2026-07-20 12:00,Tea\n"


def joined(office, content, **options):
    office.import_orders(ORDERS)
    import_weather(office.db, office.file(content), Options(**options))
    return [(b.context.weather, b.context.temperature_c) for b in past_orders(office.db).baskets]


@pytest.mark.parametrize(
    "content",
    [
        "date,mean_temp,precipitation,cloud_cover\n20260713,20,4.2,8\n20260714,10,0.2,2\n",
        "Datum;Date;Temp (°C);Rain (mm);Cloud cover\n;13.07.2026;20,0;4,2;95\n;14.07.2026;10;;9\n",
        "time,weather_code (wmo code),High,Low\n2026-07-13,65,25,15\n2026-07-14,1,15,5\n",
        "DATE,TMAX (°F),TMIN (°F),PRCP (in)\n7/13/2026,77,59,0.17\n7/14/2026,59,41,0.01\n",
        'Log\n\nDay,Conditions,Temp\n2026-07-13,"Rain, Overcast",20 °C\n2026-07-14,Sunny,50°F\n',
    ],
)
def test_daily_readings_reach_the_orders_of_their_calendar_day(office, content):
    assert joined(office, content) == [("rain", 20), ("clear", 10), (None, None)]


def test_an_hourly_reading_beats_the_days_and_reaches_an_hour_either_way(office):
    joined(office, "date,temperature,weather\n2026-07-13,1,snow\n2026-07-14,2,snow\n")
    hourly = "time (UTC),temperature_2m (°C)\n2026-07-13T18:00,18\n2026-07-13T19:00,19\n"
    hourly += "2026-07-13T22:00,22\n"
    assert joined(office, hourly) == [("snow", 19), ("snow", 22), (None, None)]


def test_an_orders_own_weather_stands(stocked, board):
    board.upload("orders", order(at="2026-07-12T12:00", weather="fog"))
    assert joined(stocked, "date,temp,rain\n2026-07-12,-1,5\n")[0] == ("fog", -1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("temp,rain\n1,2\n", "no date column"),
        ("date,humidity\n2026-07-13,50\n", "no readings"),
        ("date,temp\n2026-07-13,68\n", "row 2: temp '68' may be Fahrenheit; pass --fahrenheit"),
        ("date,temp\n2026-07-13,warm\n", "row 2: temp 'warm' is not a number"),
        ("date,weather\n2026-07-13,61\n", "is a code"),
        ("date,temp\n03/04/2026,5\n", "day or the month first"),
    ],
)
def test_an_unclear_file_is_refused_whole_with_its_cause(office, content, message):
    with refused(message):
        joined(office, content)
    assert office.rows("SELECT * FROM weather") == []


def test_american_units_can_be_stated(office):
    content = "date,temp,PRCP\n2026-07-13,68,0.3\n2026-07-14,50,T\n"
    assert joined(office, content, fahrenheit=True)[:2] == [("rain", 20), ("clear", 10)]


@pytest.mark.parametrize(
    ("above", "zone"),
    [("", "Asia/Tokyo"), ("latitude,utc_offset_seconds,timezone\n35.7,32400,Asia/Tokyo\n\n", None)],
)
def test_times_are_in_the_zone_that_the_file_or_a_flag_names(office, above, zone):
    content = f"{above}time,temperature_2m (°C)\n2026-07-13T20:00,1\n2026-07-14T04:00,45\n"
    assert joined(office, content, timezone=zone)[0] == (None, 45)
