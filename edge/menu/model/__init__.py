"""The menu and its rules. Nothing here reads or writes."""
