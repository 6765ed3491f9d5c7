"""Quick checks, which the console and the command line share."""

import shutil
import socket
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from edge.alerts import storing as alerts_storing
from edge.alerts.model.problems import LITTLE_ROOM, OLD_BACKUP
from edge.core.errors import NeedsRepair
from edge.core.settings import Settings, is_plausible, now
from edge.core.wording import Notice, notice
from edge.fleet.member.membership import Membership
from edge.system import authority
from edge.system.backup import recovery_key
from edge.system.health import sensors

_NO_ROOM = 20 * 2**20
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
    finding: Notice
    remedy: Notice | None = None

    @property
    def needs_action(self) -> bool:
        return self.level in (Level.WARNING, Level.FAULT)


def disk(folder: Path) -> Check:
    usage = shutil.disk_usage(folder)
    free, total = usage.free / 10**9, usage.total / 10**9
    finding = notice("disk_room", "{free:,.1f} GB free of {total:,.0f} GB.", free=free, total=total)
    if usage.free >= LITTLE_ROOM:
        return Check("Disk", Level.GOOD, finding)
    remedy = notice(
        "make_room",
        "Make room soon. On a full disk, menus still show, but orders wait on the tablets.",
    )
    return Check("Disk", Level.WARNING if usage.free >= _NO_ROOM else Level.FAULT, finding, remedy)


def clock(local_time: datetime, is_synchronised: bool, behind: timedelta) -> Check:
    time = f"{local_time:%H:%M on %-d %B %Y}"
    if is_synchronised:
        finding = notice("clock_synced", "Synchronised. It is {time}.", time=time)
        return Check("Clock", Level.GOOD, finding)
    level = Level.NOTE if is_plausible(local_time) and not behind else Level.WARNING
    source = "The devices say" if behind else "It says"
    remedy = notice(
        "set_the_clock",
        "If that is wrong, opening hours will be too. Connect the appliance to the internet.",
    )
    finding = notice("clock_free", "Not synchronised. {source} {time}.", source=source, time=time)
    return Check("Clock", level, finding, remedy)


def backup(last: datetime | None, moment: datetime, settings: Settings) -> Check:
    remedy = notice(
        "take_a_backup",
        "Plug in the backup disk, or download one from the console and keep it somewhere else.",
    )
    if last is None:
        finding = notice("no_backup_yet", "None yet, away from this box's card.")
        return Check("Last backup", Level.WARNING, finding, remedy)
    finding = notice("last_backup", "Taken on {at:%-d %B %Y at %H:%M}.", at=settings.to_local(last))
    if moment - last > OLD_BACKUP:
        return Check("Last backup", Level.WARNING, finding, remedy)
    return Check("Last backup", Level.GOOD, finding)


def after_a_restore(sentences: list[str]) -> Iterator[Check]:
    remedy = notice("confirm_review", "Then confirm that in the console.")
    for text in sentences:
        yield Check("To review", Level.WARNING, notice("to_review", "{text}", text=text), remedy)


def unsaved_key(folder: Path, is_in_fleet: bool) -> Iterator[Check]:
    """Once the backups have something to seal."""
    has_secrets = any(
        (folder / name).exists() for name in (authority.FILE, alerts_storing.SETUP_FILE)
    )
    if (is_in_fleet or has_secrets) and not recovery_key.is_saved(folder):
        finding = notice(
            "key_not_saved", "Not saved yet. A new card needs it, to restore a backup's secrets."
        )
        remedy = notice(
            "save_the_key", "The console shows it. Write it down, and confirm that there."
        )
        yield Check("Recovery key", Level.WARNING, finding, remedy)


def undelivered_alerts(folder: Path) -> Iterator[Check]:
    """No alert can tell of this."""
    with suppress(NeedsRepair):  # the task that sends them is failing then, which shows too
        receivers = alerts_storing.setup(folder).receivers
        for id, why in alerts_storing.book(folder).failures.items():
            if id in receivers:
                finding = notice("alerts_held_up", "{to}: {why}.", to=str(receivers[id]), why=why)
                remedy = notice(
                    "alerts_wait", "Its alerts wait, and are sent again until they arrive."
                )
                yield Check("Alerts", Level.WARNING, finding, remedy)


def hardware(folder: Path) -> Iterator[Check]:
    """As far as the machine reports it."""
    if (is_low := sensors.is_under_voltage()) is not None:
        yield _power(is_low, sensors.last_under_voltage(folder))
    if (degrees := sensors.temperature_c()) is not None:
        yield _temperature(degrees)


def _power(is_low: bool, last_dip: datetime | None) -> Check:
    remedy = notice(
        "use_official_supply",
        "Use the official power supply, with no hub or extension. Dips ruin SD cards.",
    )
    if is_low:
        return Check("Power", Level.FAULT, notice("voltage_low", "The voltage is too low."), remedy)
    if last_dip and abs(now() - last_dip) < _RECENT_DIP:
        finding = notice("voltage_dipped", "The voltage dipped in the last two days.")
        return Check("Power", Level.WARNING, finding, remedy)
    return Check("Power", Level.GOOD, notice("voltage_good", "The voltage is sufficient."))


def _temperature(degrees: float) -> Check:
    finding = notice("temperature", "The processor is at {degrees:.0f} °C.", degrees=degrees)
    if degrees < _WARM_C:
        return Check("Temperature", Level.GOOD, finding)
    remedy = notice(
        "cool_it",
        "A Pi slows down from {degrees} °C. Give it air, away from the kitchen's heat.",
        degrees=_THROTTLED_C,
    )
    level = Level.NOTE if degrees < _THROTTLED_C else Level.WARNING
    return Check("Temperature", level, finding, remedy)


def idle_broker(member: Membership | None, folder: Path) -> Check:
    """For a box that calls no broker: it is in no fleet, or has an obstacle."""
    if member is None:
        finding = notice(
            "no_broker", "None: there is no link to a head office, and nothing is sent out."
        )
        return Check("Broker", Level.NOTE, finding)
    finding = notice("broker_off", "Switched off: {why}.", why=member.obstacle(folder))
    return Check("Broker", Level.WARNING, finding, notice("tell_office", "Tell head office."))


def local_name() -> Iterator[Check]:
    try:
        announced = NOTE.read_text(errors="replace").strip()
    except OSError:
        return
    wanted = socket.gethostname().partition(".")[0]
    instead = f" It answers to {announced}.local." if announced else ""
    finding = notice(
        "name_taken",
        "Screens cannot find it at {name}.local.{instead}",
        name=wanted,
        instead=instead,
    )
    remedy = notice(
        "free_the_name",
        "It is taking the name back. If this lasts, rename the other device called {name}.",
        name=wanted,
    )
    yield Check("Name", Level.WARNING, finding, remedy)
