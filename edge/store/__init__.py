"""The data folder: one SQLite database and the installed bundles."""
