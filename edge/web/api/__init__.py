"""The JSON API, by feature."""
