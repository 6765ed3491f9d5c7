"""How much of the best possible extra spend each board arm earns from simulated drivers."""
