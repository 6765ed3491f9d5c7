"""The print queue, and the warnings that each station has read."""
