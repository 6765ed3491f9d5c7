"""The logs of what was shown."""
