from firmware_sim.worlds.guests.parties import PARTY_SIZES
from firmware_sim.worlds.guests.world import World

__all__ = ["PARTY_SIZES", "World"]
