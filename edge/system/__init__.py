"""The box itself: first run, time, backups, health and HTTPS."""
