"""The weather, in the few words and the one scale that files, boards and models share."""

import re
from functools import lru_cache
from typing import NamedTuple

# The first that matches wins, so "sunny with showers" is rain.
_WORDS = {
    "snow": re.compile("snow|sleet|blizzard"),
    "rain": re.compile("rain|drizzle|shower|thunder"),
    "cloudy": re.compile("cloud|overcast"),
    "clear": re.compile("clear|sun|fair"),
}


class Reading(NamedTuple):
    weather: str | None = None
    temperature_c: float | None = None

    def filled_from(self, other: "Reading") -> "Reading":
        temperature = other.temperature_c if self.temperature_c is None else self.temperature_c
        return Reading(self.weather or other.weather, temperature)


@lru_cache(maxsize=256)
def weather_word(text: str) -> str:
    text = text.strip().casefold()
    return next((word for word, signs in _WORDS.items() if signs.search(text)), text)
