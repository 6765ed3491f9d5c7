import math
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.busy_night import restaurant, screens
from benchmarks.busy_night.restaurant import Restaurant
from benchmarks.report import print_table
from benchmarks.serving import rig, schedule, stock
from edge.db import integrity
from edge.db.database import DATABASE_NAME
from firmware_sim.stress import tables
from firmware_sim.stress.bill_audit import Evidence
from firmware_sim.stress.devices import FIRST_POLL, POLL
from firmware_sim.stress.floor import Floor
from firmware_sim.stress.log import HEADINGS, Log
from firmware_sim.stress.run import Outcome, Plan, stress
from firmware_sim.stress.wire import Target

NIGHT = Plan(lanes=0, poll_s=0.75, visit_s=120, has_staff=True, has_printer=True)
POLLS = POLL, FIRST_POLL, tables.TABLE_POLL, tables.MENU_POLL, tables.WARNINGS_POLL
MOST_TO_SCREEN_S, MOST_OVER_BARE = 2, 3
_SEATING_S = 3  # every tablet connects and seats a party at once, as on no real night
_LAST_ROUNDS_S = 3  # the audit clears these from the screens before they must have appeared


def seconds_to_screen(evidence: Evidence, shown: dict[str, float], until: float) -> Iterator[float]:
    """From a round's first send until the last of its stations has painted it."""
    listed = {ticket["id"]: ticket for ticket in evidence.notes.rounds.values()}
    for sent in (sent for rounds in evidence.rounds.values() for sent in rounds):
        if sent.at < until and (ticket := listed[sent.ticket["id"]])["origin"] != "closed":
            cards = {f"{ticket['serial']}-{at}" for n in ticket["lines"] for at in n["stations"]}
            yield max(shown.get(card, math.inf) for card in cards) - sent.at


def measure_speed(place: Restaurant, plan: Plan) -> list[str]:
    """The bare route has its turns before and after, with no screens to serve."""
    with rig.maitre(place.folder) as ours, rig.bare() as bare, ours.link(place.manager) as link:
        menu, ends, spent = link.get("/v1/menu"), [], ours.processor_s

        def on_bare() -> Log:
            ours.until_idle()
            floor = Floor(menu, plan.tablets, plan.visit_s, "0")
            return schedule.on_bare(
                bare, replace(plan, seconds=_SEATING_S + plan.seconds / 5), floor
            )

        bares, before_s = [on_bare()], spent()
        with screens.watching(ours.url, place.cookie) as shown:
            outcome = stress(
                Target(ours.url), place.manager, plan, lambda _: ends.append(time.monotonic())
            )
        busy, until = (spent() - before_s) / plan.seconds, ends[0] + plan.seconds - _LAST_ROUNDS_S
        bares.append(on_bare())
    log = schedule.sound(outcome)
    print_table(HEADINGS, log.rows())
    print(f"\nThe appliance used {busy:.0%} of its core, with pairing and the audit.")
    took = list(seconds_to_screen(outcome.evidence, shown, until))
    missed = [*_print_screens(took), *_print_polls(log, bares)]
    return missed + [f"{log.error_count:,} calls failed."] * bool(log.error_count)


def _print_screens(took: list[float]) -> Iterator[str]:
    median, p99, slowest = np.percentile(took, [50, 99, 100], method="higher")
    print_table(
        ("Rounds", "To the screen, median s", "p99, s", "Slowest, s"),
        [(len(took), *(f"{seconds:.2f}" for seconds in (median, p99, slowest)))],
    )
    if p99 > MOST_TO_SCREEN_S:
        yield f"Rounds took over {MOST_TO_SCREEN_S} s to the screen."


def _print_polls(log: Log, bares: list[Log]) -> Iterator[str]:
    theirs, ours = (schedule.poll_ms(logs, POLLS, _SEATING_S) for logs in (bares, [log]))
    print_table(
        ("All polls", "Median, ms", "p99, ms", "p99 over the bare route's"),
        (
            (name, *(f"{ms:.2f}" for ms in found), f"{found[1] / theirs[1]:.2f}x")
            for name, found in (("The bare route", theirs), ("Maitre", ours))
        ),
    )
    if ours[1] > MOST_OVER_BARE * theirs[1]:
        yield f"Polls took over {MOST_OVER_BARE} times as long as the bare route's."


def measure_kills(place: Restaurant, plan: Plan, kills: int) -> list[str]:
    """Each comes at a random moment, once the appliance answers again and the queues pour in."""
    with ThreadPoolExecutor(1) as thread, ExitStack() as running:
        server, rooms = running.enter_context(rig.maitre(place.folder)), SimpleQueue()
        port, dice = int(server.url.rpartition(":")[2]), random.Random(0)
        with screens.watching(server.url, place.cookie):
            endless = replace(plan, seconds=60 + 60 * kills)
            outcome = thread.submit(stress, Target(server.url), place.manager, endless, rooms.put)
            room = rooms.get(timeout=120)
            try:
                for _ in range(kills):
                    time.sleep(dice.uniform(0, 1))
                    running.close()
                    server = running.enter_context(rig.maitre(place.folder, port))
                    with server.link(place.manager) as link:
                        link.get("/healthz")
            finally:
                room.ends_s = 0
            found = outcome.result()
    integrity.require_sound(place.folder / DATABASE_NAME)
    _print_kills(kills, found)
    return found.findings


def _print_kills(kills: int, found: Outcome) -> None:
    if not (evidence := found.evidence):
        return
    counts = {
        "Kills": kills,
        "Acknowledged rounds": sum(map(len, evidence.rounds.values())),
        "Sends that got no answer": found.log.errors["ticket"].total(),
        "Closed bills": len(evidence.bills),
        "Tickets printed": len(evidence.paper),
        "Of which copies": sum("** COPY **" in ticket for ticket in evidence.paper),
        "Findings": len(found.findings),
    }
    print_table(list(counts), [[f"{count:,}" for count in counts.values()]])


@click.command(context_settings={"show_default": True})
@click.option("--tables", "tablets", type=click.IntRange(1), default=NIGHT.tablets)
@click.option("--seconds", type=click.IntRange(0), default=80, help="Of timing. 0 skips it.")
@click.option("--kills", type=click.IntRange(0), default=50)
@click.option("--sessions", type=click.IntRange(0), default=10_000, help="Stored beforehand.")
@click.option(
    "--keep", type=click.Path(True, file_okay=False), help="Reuse the stock in this folder."
)
def main(tablets: int, seconds: int, kills: int, sessions: int, keep: str | None) -> None:
    """It fails if a target is missed, or a round is lost."""
    rig.load_from_the_other_core()
    plan = replace(NIGHT, tablets=tablets, seconds=seconds)
    with nullcontext(keep) if keep else TemporaryDirectory() as scratch:
        place = restaurant.opened(stock.Size(sessions), Path(scratch))
        missed = measure_speed(place, plan) if seconds else []
        missed += measure_kills(place, plan, kills) if kills else []
    if missed:
        raise click.ClickException(" ".join(missed))


if __name__ == "__main__":
    main()
