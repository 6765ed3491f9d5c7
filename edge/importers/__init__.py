"""People's files in, records out."""
