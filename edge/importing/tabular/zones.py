"""Time zones as tills name them."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from edge.core.names import slug

# Square writes the names of Ruby on Rails. Most are a city's; these are the rest that it can give.
_NOT_A_ZONES_CITY = {
    "Eastern Time (US & Canada)": "America/New_York",
    "Central Time (US & Canada)": "America/Chicago",
    "Mountain Time (US & Canada)": "America/Denver",
    "Pacific Time (US & Canada)": "America/Los_Angeles",
    "Atlantic Time (Canada)": "America/Halifax",
    "Indiana (East)": "America/Indiana/Indianapolis",
    "Edinburgh": "Europe/London",
    "Osaka": "Asia/Tokyo",
    "Sapporo": "Asia/Tokyo",
}


def zone_in(cell: str) -> ZoneInfo | None:
    name = _zones().get(slug(cell))
    return ZoneInfo(name) if name else None


@cache
def _zones() -> dict[str, str]:
    # The old abbreviations, such as EST, are zones without summer time, which nobody means.
    names = sorted(name for name in available_timezones() if "/" in name)
    cities = {name.rpartition("/")[2]: name for name in names}
    spelt = {name: name for name in names} | cities | _NOT_A_ZONES_CITY
    return {slug(spelling): name for spelling, name in spelt.items()}
