"""How soon a new store reaches its gain alone, and with what its chain has learned."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import click
import msgspec
import numpy as np

from benchmarks.dining_room import ChoicePolicy, DiningRoom
from benchmarks.menus import menu_of
from benchmarks.ordering import with_gain
from benchmarks.report import print_table
from benchmarks.runs import in_parallel
from benchmarks.scenarios import LATEST, shares
from benchmarks.worlds import apart, picked, world_options
from edge.experiments.model.targets import Target
from edge.sequencing.model.choice import sharing
from edge.sequencing.model.choice.appeal import Prior
from edge.sequencing.model.choice.sharing import Summary
from firmware_sim.worlds import held_out, tuning
from firmware_sim.worlds.catalogue import GUESTS, seeds_of

MARKS = (100, 300, 1000)


class Chain(NamedTuple):
    world: str
    seed: int
    stores: int
    sessions: int  # of each
    alike: float  # the correlation of two stores' tastes
    unlike: str  # the world of a new store whose guests read the menu in another way


def room_of(
    chain: Chain, store: int, start: Summary | None, world: str | None = None
) -> DiningRoom:
    listed = GUESTS[chain.world].shape.invent(chain.seed)
    menu, guests = menu_of(listed), GUESTS[world or chain.world].guests(listed, chain.seed)
    guests.tastes.localise(menu.items, f"store {store}", math.sqrt(chain.alike))
    prior = Prior.unknown(len(menu.listings))
    prior = sharing.warm_start(menu, prior, start) if start else prior
    policy = ChoicePolicy(menu, Target.TAB_VALUE, 100 * chain.seed + store, prior)
    return DiningRoom(guests, menu, policy, random.Random(f"{chain.seed} {store}"))


def learned_by(chain: Chain) -> Summary:
    summaries = []
    for store in range(1, chain.stores + 1):
        room = room_of(chain, store, None)
        room.run_until(chain.sessions)
        room.policy.choice.learn()
        summaries.append(room.policy.choice.summary(room.menu))
    return msgspec.json.decode(msgspec.json.encode(sharing.pooled(summaries)), type=Summary)


def lifts_in(room: DiningRoom, marks: Sequence[int] = MARKS) -> list[tuple[float, float]]:
    lifts = []
    for mark in marks:
        room.run_until(mark)
        lifts.append(room.gain(Target.TAB_VALUE, LATEST))
    return lifts


def run(chain: Chain) -> list[list[tuple[float, float]]]:
    learned = learned_by(chain)
    worlds = chain.world, chain.unlike
    return [lifts_in(room_of(chain, 0, start, w)) for w in worlds for start in (None, learned)]


def row(name: str, lifts: np.ndarray) -> list[str]:
    """`lifts` is (worlds, seeds, starts, marks, 2)."""
    found = shares(lifts).mean(axis=0)
    ahead = found[:, 1, 0] - found[:, 0, 1]
    error = f" ±{ahead.std(ddof=1) / np.sqrt(len(ahead)):.0f}" if len(ahead) > 1 else ""
    cells = [" / ".join(f"{share:.0f}%" for share in marks) for marks in found.mean(axis=0)]
    return [name, *cells[:2], f"{ahead.mean():+.0f}{error}", *cells[2:]]


@click.command()
@world_options(with_gain(GUESTS))
@click.option("--stores", type=click.IntRange(1), default=4, show_default=True)
@click.option("--sessions", type=click.IntRange(10), default=600, show_default=True)
@click.option("--alike", type=click.FloatRange(0, 1), default=0.7, show_default=True)
def main(
    worlds: Sequence[str],
    sets: Sequence[str],
    seeds: int,
    processes: int | None,
    stores: int,
    sessions: int,
    alike: float,
) -> None:
    """Each cell is the share of the best possible gain at 100, 300 and 1,000 sessions."""
    named = picked(worlds, sets, with_gain(tuning.GUESTS), with_gain(held_out.GUESTS))
    for title, some in apart(named):
        jobs = [
            Chain(world, seed, stores, sessions, alike, unlike)
            for world, unlike in zip(some, some[1:] + some[:1], strict=True)
            for seed in seeds_of(world, seeds)
        ]
        lifts = np.reshape(in_parallel(run, jobs, processes), (len(some), seeds, 4, len(MARKS), 2))
        rows = [row(f"`{world}`", lifts[[number]]) for number, world in enumerate(some)]
        print(f"\n{title}: simulated, {seeds} seeds")
        columns = ["Alone", "In a chain", "At 100, less alone at 300"]
        columns += ["The next world's guests, alone", "Those, in this chain"]
        print_table(["Guests", *columns], [*rows, row("**Mean**", lifts)])


if __name__ == "__main__":
    main()
