from firmware_sim.worlds.guests.world import PARTY_SIZES, World

__all__ = ["PARTY_SIZES", "World"]
