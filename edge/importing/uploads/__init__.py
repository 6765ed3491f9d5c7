"""A file that was dropped into the console: kept, previewed, and then imported."""
