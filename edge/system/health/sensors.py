"""What a Raspberry Pi reports of itself. Each reading is None on a machine that has none."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

SYS = Path("/sys")

_MARK = "under-voltage"
_MARK_EVERY_S = 3600  # a weak supply is a bad time to write to the card


def temperature_c() -> float | None:
    with suppress(OSError, ValueError):
        return int((SYS / "class/thermal/thermal_zone0/temp").read_text()) / 1000
    return None


def is_under_voltage() -> bool | None:
    alarm = _alarm()
    return _is_raised(alarm) if alarm else None


def last_under_voltage(folder: Path) -> datetime | None:
    """To the hour, as far as a serving appliance has seen."""
    with suppress(FileNotFoundError):
        return datetime.fromtimestamp((folder / _MARK).stat().st_mtime, UTC)
    return None


class PowerWatch:
    """The kernel clears the alarm every two seconds, so a dip shows only to one who is looking."""

    def __init__(self, folder: Path) -> None:
        self._mark, self._alarm, self._due_at = folder / _MARK, _alarm(), 0.0

    def run(self) -> None:
        if self._alarm and time.monotonic() >= self._due_at and _is_raised(self._alarm):
            self._due_at = time.monotonic() + _MARK_EVERY_S
            self._mark.touch()


def _alarm() -> Path | None:
    for name in SYS.glob("class/hwmon/*/name"):
        with suppress(OSError):
            if name.read_text().strip() == "rpi_volt":
                return name.with_name("in0_lcrit_alarm")
    return None


def _is_raised(alarm: Path) -> bool:
    return alarm.read_text().strip() == "1"
