"""The parts of the day between which tastes and tabs differ."""

from enum import StrEnum


class Daypart(StrEnum):
    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"
    LATE = "late"

    @classmethod
    def of_hour(cls, local_hour: int) -> "Daypart":
        if 5 <= local_hour < 11:
            return cls.BREAKFAST
        if 11 <= local_hour < 16:
            return cls.LUNCH
        return cls.DINNER if 16 <= local_hour < 22 else cls.LATE

    @property
    def number(self) -> int:
        return _NUMBERS[self]


_NUMBERS = {daypart: number for number, daypart in enumerate(Daypart)}
