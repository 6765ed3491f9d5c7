"""The HTTP API, and the gunicorn process that serves it."""
