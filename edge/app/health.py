"""The console's checks, from what the running appliance knows."""

from edge.app.appliance import Appliance
from edge.core.wording import short_list
from edge.db import restaurant
from edge.sales.sql import refused
from edge.system import to_review
from edge.system.health import checks as health_checks
from edge.system.health.checks import Check, Level


def checks(appliance: Appliance) -> list[Check]:
    folder, clock, settings = appliance.db.folder, appliance.clock, appliance.settings
    with appliance.db.read() as tx:
        backed_up_at, refusals = restaurant.backed_up_at(tx), refused.count(tx)
        pending = to_review.pending(tx)
        dropped = refused.dropped(tx)
    return [
        *health_checks.after_a_restore(pending),
        health_checks.disk(folder),
        *health_checks.hardware(folder),
        *health_checks.local_name(),
        health_checks.clock(settings.to_local(clock.now()), clock.is_synchronised, clock.behind),
        _broker(appliance),
        health_checks.backup(backed_up_at, clock.now(), settings),
        *health_checks.unsaved_key(folder, appliance.fleet.membership is not None),
        _uploads(refusals, dropped),
        _work(appliance),
    ]


def _broker(appliance: Appliance) -> Check:
    membership, agent = appliance.fleet.membership, appliance.fleet.agent
    if membership is None:
        return health_checks.NO_BROKER
    if agent is None:
        obstacle = membership.obstacle(appliance.db.folder)
        return Check("Broker", Level.WARNING, f"Switched off: {obstacle}.", "Tell head office.")
    if problem := agent.link_problem:
        remedy = "The restaurant works as usual. If this lasts, tell head office."
        return Check("Broker", Level.WARNING, f"Not connected: {problem}.", remedy)
    finding = f"Connected to head office as {membership.store}."
    if troubles := [*agent.failures, *(str(one) for one in agent.reports() if one.reason)]:
        return Check("Broker", Level.NOTE, finding, f"Head office knows: {'; '.join(troubles)}.")
    return Check("Broker", Level.GOOD, finding)


def _uploads(count: int, dropped: dict[str, int]) -> Check:
    if not count:
        return Check("Uploads", Level.GOOD, "None has been refused.")
    remedy = "They are in no total. Show the list below to whoever made the app that sent them."
    finding = f"Refused so far: {count + (gone := sum(dropped.values())):,}."
    if gone:
        finding += (
            f" The oldest {gone:,}, from {short_list(list(dropped))}, were deleted to make room."
        )
    return Check("Uploads", Level.NOTE, finding, remedy)


def _work(appliance: Appliance) -> Check:
    if problems := appliance.problems_but_the_clock:
        finding = "; ".join(problems).capitalize() + "."
        return Check("Background work", Level.WARNING, finding, "The appliance's log has more.")
    return Check("Background work", Level.GOOD, "Learning and saving are running.")
