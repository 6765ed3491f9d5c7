"""The weather outside, as some device last reported it."""

from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Struct

from edge.access.model import Role
from edge.core.decoding import Strict, doc
from edge.sales.model.uploads import Celsius, Weather
from edge.weather import sql as weather_sql
from edge.weather.model import Reading, weather_word
from edge.web.http import offload
from edge.web.http.routes import ANY_ROLE, RequestContext, route


class WeatherReport(Strict, frozen=True):
    """The weather outside."""

    weather: Weather | None = None
    temperature_c: Celsius | None = None
    valid_for_s: Annotated[int, doc("Seconds to keep it.", ge=1, le=24 * 3600)] = 3 * 3600


class CurrentWeather(Struct):
    """The last report. All its values are null once it has expired."""

    weather: Annotated[str | None, doc("One word, such as rain. Null if not reported.")]
    temperature_c: Annotated[float | None, doc("In degrees Celsius. Null if not reported.")]
    expires_at: Annotated[datetime | None, doc("When it expires. Null if there is none.")]


@route("PUT", "/v1/weather", Role.BOARD, Role.STAFF, pool=offload.management)
def put_weather(context: RequestContext, body: WeatherReport) -> CurrentWeather:
    """Replace the last report. It is for suggestions whose requests do not state it."""
    reading = Reading(weather_word(body.weather or "") or None, body.temperature_c)
    now, valid_for = context.appliance.clock.now(), timedelta(seconds=body.valid_for_s)
    with context.appliance.weather.change() as tx:
        weather_sql.set_current(tx, weather_sql.Current(reading, now, now + valid_for))
    return get_weather(context)


@route("GET", "/v1/weather", *ANY_ROLE)
def get_weather(context: RequestContext) -> CurrentWeather:
    """The report that is in force."""
    current = context.appliance.weather.current
    if current is None or current.at(context.appliance.clock.now()) == Reading():
        return CurrentWeather(None, None, None)
    return CurrentWeather(*current.reading, current.expires_at)
