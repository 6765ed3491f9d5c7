"""A chain's menu, and what each of its stores makes of it."""
