"""Use cases that join the store to the learners, and the background work."""
