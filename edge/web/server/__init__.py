"""The gunicorn process, and what it tells systemd."""
