"""Each drive-thru lane's order as its till states it, and which dishes the till's lines are."""
