"""`maitre serve` on one core, under load and under faults. The load comes from another core."""
