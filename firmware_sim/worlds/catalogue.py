"""Every world by its name, and the seeds that go with it."""

from firmware_sim.worlds import held_out, tuning

GUESTS, DRIVERS = tuning.GUESTS | held_out.GUESTS, tuning.DRIVERS | held_out.DRIVERS


def is_held_out(world: str) -> bool:
    return world in held_out.GUESTS or world in held_out.DRIVERS


def seeds_of(world: str, count: int) -> range:
    first = (held_out if is_held_out(world) else tuning).FIRST_SEED
    return range(first, first + count)
