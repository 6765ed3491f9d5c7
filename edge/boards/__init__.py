"""The menu board: the owner's settings, and what each screen shows."""
