"""Reading what a damaged database still holds into a copy of it."""
