"""The same learning through a real server, with simulated tablets."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import fmean

import click

from benchmarks.dining_room import as_shown, invented_menu, truth_of
from benchmarks.report import print_table
from edge.access import sql as access_sql
from edge.access.model import Role
from edge.cli.launch import serving
from edge.core.settings import Settings
from edge.db import Db
from edge.menu.model.menu import Menu
from edge.menu.sql import menus
from edge.system import first_run
from firmware_sim.link import Link
from firmware_sim.tablet import Tablet
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World

TABLETS = 10
LATEST = 50
MARKS = (100, 300, 1000)


def open_restaurant(folder: Path, menu: Menu) -> list[str]:
    """Gives the manager's token, then the tablets'."""
    first_run.create(folder, Settings.new("GBP", "UTC"))
    with Db(folder) as db, db.write() as tx:
        menus.publish(tx, menu.categories)
        tablets = [access_sql.pair_device(tx, f"table-{n}", Role.TABLET) for n in range(TABLETS)]
        return [access_sql.pair_device(tx, "manager", Role.MANAGER), *tablets]


def shares_of_gain(menu: Menu, world: World, sessions: int, seed: int) -> Iterator[float]:
    """For each session, by the order that its tablet was sent."""
    truth, owners = truth_of(world, menu), as_shown(menu, menu.owners_ranking)
    base = truth.value(owners, "dinner", "tab_value")
    best = truth.value(truth.best_order(owners, "dinner", "tab_value"), "dinner", "tab_value")
    with tempfile.TemporaryDirectory() as folder:
        manager, *tokens = open_restaurant(Path(folder), menu)
        with serving(Path(folder)) as server, closing(Link(server.url, manager)) as office:
            office.send("PUT", "/v1/experiments/menu", {"arms": {"choice": 1}})
            dice = random.Random(seed)
            tablets = [Tablet(Link(server.url, token), world, dice, "dinner") for token in tokens]
            for number in range(sessions):
                (tablet := tablets[number % TABLETS]).visit()
                shown = [category["items"] for category in tablet.shown["categories"]]
                yield (truth.value(shown, "dinner", "tab_value") - base) / (best - base)
            for tablet in tablets:
                tablet.link.close()


@click.command()
@click.option("--seed", default=0)
def main(seed: int) -> None:
    def row(habit: str) -> list[str]:
        shares = list(
            shares_of_gain(invented_menu(seed), World(HABITS[habit], seed), MARKS[-1], seed)
        )
        return [f"`{habit}`", *(f"{fmean(shares[mark - LATEST : mark]):.0%}" for mark in MARKS)]

    rows = [row(habit) for habit in HABITS if habit != "indifferent"]
    print_table(["Guests", *(f"At {mark:,}" for mark in MARKS)], rows)


if __name__ == "__main__":
    main()
