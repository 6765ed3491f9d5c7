"""The menu's tables."""
