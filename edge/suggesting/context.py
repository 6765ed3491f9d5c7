"""What is known about a car besides its basket."""

from dataclasses import dataclass
from datetime import datetime

from edge.restaurant.weather import weather_word

FEATURES = ("hour", "weekday", "weather", "temperature", "store", "region")
TEMPERATURE_BAND_C = 5


@dataclass(frozen=True, slots=True)
class Context:
    local_time: datetime | None = None
    weather: str | None = None
    temperature_c: float | None = None
    store: str | None = None
    region: str | None = None

    @property
    def hour(self) -> int | None:
        return self.local_time.hour if self.local_time else None

    def features(self) -> dict[str, str]:
        """The features that are known. Bundles hold these values, so their spelling is fixed."""
        known = {}
        if self.local_time:
            known["hour"] = str(self.local_time.hour)
            known["weekday"] = str(self.local_time.isoweekday())
        if self.weather:
            known["weather"] = weather_word(self.weather)
        if self.temperature_c is not None:
            band = int(self.temperature_c // TEMPERATURE_BAND_C) * TEMPERATURE_BAND_C
            known["temperature"] = str(band)
        if self.store:
            known["store"] = self.store
        if self.region:
            known["region"] = self.region
        return known
