"""Quick checks, which the console and the command line share."""

import shutil
import socket
from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from edge.core.settings import Settings, is_plausible, now
from edge.system import authority
from edge.system.backup import recovery_key
from edge.system.health import sensors

_LITTLE_ROOM, _NO_ROOM = 500 * 2**20, 20 * 2**20
_OLD_BACKUP = timedelta(days=7)
_RECENT_DIP = timedelta(days=2)
_WARM_C, _THROTTLED_C = 70, 80
NOTE = Path("/run/maitre-renamed")


class Level(StrEnum):
    GOOD = "good"
    NOTE = "note"
    WARNING = "warning"  # see to it soon
    FAULT = "fault"  # something is not working


class Check(Struct, frozen=True):
    name: str
    level: Level
    finding: str
    remedy: str = ""

    @property
    def needs_action(self) -> bool:
        return self.level in (Level.WARNING, Level.FAULT)


def disk(folder: Path) -> Check:
    usage = shutil.disk_usage(folder)
    finding = f"{usage.free / 10**9:,.1f} GB free of {usage.total / 10**9:,.0f} GB."
    if usage.free >= _LITTLE_ROOM:
        return Check("Disk", Level.GOOD, finding)
    remedy = "Make room soon. On a full disk, menus still show, but orders wait on the tablets."
    return Check("Disk", Level.WARNING if usage.free >= _NO_ROOM else Level.FAULT, finding, remedy)


def clock(local_time: datetime, is_synchronised: bool, behind: timedelta) -> Check:
    time = f"{local_time:%H:%M on %-d %B %Y}"
    if is_synchronised:
        return Check("Clock", Level.GOOD, f"Synchronised. It is {time}.")
    level = Level.NOTE if is_plausible(local_time) and not behind else Level.WARNING
    source = "The devices say" if behind else "It says"
    remedy = "If that is wrong, opening hours will be too. Connect the appliance to the internet."
    return Check("Clock", level, f"Not synchronised. {source} {time}.", remedy)


def backup(last: datetime | None, moment: datetime, settings: Settings) -> Check:
    remedy = "Plug in the backup disk, or download one from the console and keep it somewhere else."
    if last is None:
        return Check("Last backup", Level.WARNING, "None yet, away from this box's card.", remedy)
    finding = f"Taken on {settings.to_local(last):%-d %B %Y at %H:%M}."
    if moment - last > _OLD_BACKUP:
        return Check("Last backup", Level.WARNING, finding, remedy)
    return Check("Last backup", Level.GOOD, finding)


def after_a_restore(sentences: list[str]) -> Iterator[Check]:
    for sentence in sentences:
        yield Check("To review", Level.WARNING, sentence, "Then confirm that in the console.")


def unsaved_key(folder: Path, is_in_fleet: bool) -> Iterator[Check]:
    """Once the backups have something to seal."""
    if (is_in_fleet or (folder / authority.FILE).exists()) and not recovery_key.is_saved(folder):
        finding = "Not saved yet. A new card needs it, to restore a backup's secrets."
        remedy = "The console shows it. Write it down, and confirm that there."
        yield Check("Recovery key", Level.WARNING, finding, remedy)


def hardware(folder: Path) -> Iterator[Check]:
    """As far as the machine reports it."""
    if (is_low := sensors.is_under_voltage()) is not None:
        yield _power(is_low, sensors.last_under_voltage(folder))
    if (degrees := sensors.temperature_c()) is not None:
        yield _temperature(degrees)


def _power(is_low: bool, last_dip: datetime | None) -> Check:
    remedy = "Use the official power supply, with no hub or extension. Dips ruin SD cards."
    if is_low:
        return Check("Power", Level.FAULT, "The voltage is too low.", remedy)
    if last_dip and abs(now() - last_dip) < _RECENT_DIP:
        return Check("Power", Level.WARNING, "The voltage dipped in the last two days.", remedy)
    return Check("Power", Level.GOOD, "The voltage is sufficient.")


def _temperature(degrees: float) -> Check:
    finding = f"The processor is at {degrees:.0f} °C."
    if degrees < _WARM_C:
        return Check("Temperature", Level.GOOD, finding)
    remedy = f"A Pi slows down from {_THROTTLED_C} °C. Give it air, away from the kitchen's heat."
    level = Level.NOTE if degrees < _THROTTLED_C else Level.WARNING
    return Check("Temperature", level, finding, remedy)


NO_BROKER = Check(
    "Broker", Level.NOTE, "None: there is no link to a head office, and nothing is sent out."
)


def local_name() -> Iterator[Check]:
    try:
        announced = NOTE.read_text(errors="replace").strip()
    except OSError:
        return
    wanted = socket.gethostname().partition(".")[0]
    instead = f" It answers to {announced}.local." if announced else ""
    remedy = f"It is taking the name back. If this lasts, rename the other device called {wanted}."
    yield Check(
        "Name", Level.WARNING, f"Screens cannot find it at {wanted}.local.{instead}", remedy
    )
