"""The `maitre` command: parse, call, print."""
