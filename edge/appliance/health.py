"""What an owner should know about the box itself, each with its remedy."""

import shutil
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from edge.appliance.running import Appliance
from edge.restaurant.settings import is_plausible
from edge.store import refused, restaurant

_LITTLE_ROOM = 500 * 2**20
_OLD_BACKUP = timedelta(days=7)


class Level(StrEnum):
    GOOD = "good"
    NOTE = "note"
    WARNING = "warning"


class Check(NamedTuple):
    name: str
    level: Level
    finding: str
    remedy: str = ""


def checks(appliance: Appliance) -> list[Check]:
    return [check(appliance) for check in (_disk, _clock, _broker, _backup, _uploads, _work)]


def _disk(appliance: Appliance) -> Check:
    usage = shutil.disk_usage(appliance.store.folder)
    finding = f"{usage.free / 10**9:,.1f} GB free of {usage.total / 10**9:,.0f} GB."
    if usage.free >= _LITTLE_ROOM:
        return Check("Disk", Level.GOOD, finding)
    remedy = "Make room soon. On a full disk, menus still show, but orders wait on the tablets."
    return Check("Disk", Level.WARNING, finding, remedy)


def _clock(appliance: Appliance) -> Check:
    clock, settings = appliance.clock, appliance.setup.current.settings
    time = f"{settings.to_local(clock.now()):%H:%M on %-d %B %Y}"
    if clock.is_synchronised:
        return Check("Clock", Level.GOOD, f"Synchronised. It is {time}.")
    level = Level.NOTE if is_plausible(clock.now()) and not clock.behind else Level.WARNING
    source = "The devices say" if clock.behind else "It says"
    remedy = "If that is wrong, opening hours will be too. Connect the appliance to the internet."
    return Check("Clock", level, f"Not synchronised. {source} {time}.", remedy)


def _broker(appliance: Appliance) -> Check:
    membership, agent = appliance.fleet.membership, appliance.fleet.agent
    if membership is None:
        finding = "None: there is no link to a head office, and nothing is sent out."
        return Check("Broker", Level.NOTE, finding)
    if agent is None:
        obstacle = membership.obstacle(appliance.store.folder)
        return Check("Broker", Level.WARNING, f"Switched off: {obstacle}.", "Tell head office.")
    if problem := agent.link_problem:
        remedy = "The restaurant works as usual. If this lasts, tell head office."
        return Check("Broker", Level.WARNING, f"Not connected: {problem}.", remedy)
    finding = f"Connected to head office as {membership.store}."
    if troubles := [*agent.failures, *(str(one) for one in agent.reports() if one.reason)]:
        return Check("Broker", Level.NOTE, finding, f"Head office knows: {'; '.join(troubles)}.")
    return Check("Broker", Level.GOOD, finding)


def _backup(appliance: Appliance) -> Check:
    with appliance.store.read() as db:
        last = restaurant.backed_up_at(db)
    remedy = "Download one below, and keep it somewhere else."
    if last is None:
        return Check("Last backup", Level.WARNING, "None yet.", remedy)
    finding = f"Downloaded on {appliance.setup.current.settings.to_local(last):%-d %B %Y at %H:%M}."
    if appliance.clock.now() - last > _OLD_BACKUP:
        return Check("Last backup", Level.WARNING, finding, remedy)
    return Check("Last backup", Level.GOOD, finding)


def _uploads(appliance: Appliance) -> Check:
    with appliance.store.read() as db:
        count = refused.count(db)
    if not count:
        return Check("Uploads", Level.GOOD, "None has been refused.")
    remedy = "They are in no total. Show the list below to whoever made the app that sent them."
    return Check("Uploads", Level.NOTE, f"Refused so far: {count:,}.", remedy)


def _work(appliance: Appliance) -> Check:
    if problems := appliance.failures:
        finding = "; ".join(problems).capitalize() + "."
        return Check("Background work", Level.WARNING, finding, "The appliance's log has more.")
    return Check("Background work", Level.GOOD, "Learning and saving are running.")
