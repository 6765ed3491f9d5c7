from firmware_sim.worlds.guests.habits import HABITS, Habit, first_slot

__all__ = ["HABITS", "Habit", "first_slot"]
