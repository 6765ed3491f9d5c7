"""The next item for a car or a table: models, counts, and serving them."""
