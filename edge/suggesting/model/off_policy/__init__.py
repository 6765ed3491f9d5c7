"""What another board policy would have earned, from the log of what cars were shown."""
