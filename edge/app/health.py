"""The console's checks, from what the running appliance knows."""

from edge.app.appliance import Appliance
from edge.core.wording import notice, short_list
from edge.db import restaurant
from edge.importing.links.polling import Status
from edge.kitchen.model.printers import Printer
from edge.sales.sql import refused
from edge.system.health import checks as health_checks
from edge.system.health.checks import Check, Level


def checks(appliance: Appliance) -> list[Check]:
    folder, clock, settings = appliance.db.folder, appliance.clock, appliance.settings
    with appliance.db.read() as tx:
        backed_up_at, refusals = restaurant.backed_up_at(tx), refused.count(tx)
        pending = restaurant.to_review(tx)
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
        *health_checks.undelivered_alerts(folder),
        *map(_printer, appliance.printing.printers),
        *_till_link(appliance.till_link.status()),
        _uploads(refusals, dropped),
        _work(appliance),
    ]


def _broker(appliance: Appliance) -> Check:
    membership, agent = appliance.fleet.membership, appliance.fleet.agent
    if membership is None or agent is None:
        return health_checks.idle_broker(membership, appliance.db.folder)
    if problem := agent.link_problem:
        finding = notice("broker_not_connected", "Not connected: {why}.", why=problem)
        remedy = notice(
            "wait_for_broker", "The restaurant works as usual. If this lasts, tell head office."
        )
        return Check("Broker", Level.WARNING, finding, remedy)
    finding = notice("broker_connected", "Connected to head office as {id}.", id=membership.store)
    if troubles := [*agent.failures, *(report for report in agent.reports() if report.reason)]:
        remedy = notice(
            "office_knows", "Head office knows: {what}.", what="; ".join(map(str, troubles))
        )
        return Check("Broker", Level.NOTE, finding, remedy)
    return Check("Broker", Level.GOOD, finding)


def _printer(printer: Printer) -> Check:
    if printer.alert:
        remedy = notice("orders_on_screen", "The orders are on the kitchen's screen meanwhile.")
        return Check("Printer", Level.FAULT, printer.alert, remedy)
    finding = notice("printer_keeps_up", "{name}: no ticket is held up.", name=printer.setup.name)
    return Check("Printer", Level.GOOD, finding)


def _till_link(link: Status) -> list[Check]:
    if why := link.fault or next(iter(link.problems), None):
        finding = notice("till_link_trouble", "{why}.", why=str(why).rstrip("."))
        remedy = notice("see_till_link", "See “Square or Toast”, under Import.")
        return [Check("Till link", Level.WARNING, finding, remedy)]
    working = notice("till_link_works", "It has no fault.")
    return [Check("Till link", Level.GOOD, working)] if link.vendor else []


def _uploads(count: int, dropped: dict[str, int]) -> Check:
    if not count:
        return Check("Uploads", Level.GOOD, notice("none_refused", "None has been refused."))
    remedy = notice(
        "show_refused",
        "They are in no total. Show the list below to whoever made the app that sent them.",
    )
    finding = notice("some_refused", "Refused so far: {count:,}.", count=count)
    if gone := sum(dropped.values()):
        finding = notice(
            "many_refused",
            "Refused so far: {count:,}. "
            "The oldest {gone:,}, from {devices}, were deleted to make room.",
            count=count + gone,
            gone=gone,
            devices=short_list(list(dropped)),
        )
    return Check("Uploads", Level.NOTE, finding, remedy)


def _work(appliance: Appliance) -> Check:
    if problems := appliance.problems_but_the_clock:
        finding = notice("work_problems", "{text}.", text="; ".join(problems).capitalize())
        remedy = notice("see_the_log", "The appliance's log has more.")
        return Check("Background work", Level.WARNING, finding, remedy)
    finding = notice("work_running", "Learning and saving are running.")
    return Check("Background work", Level.GOOD, finding)
