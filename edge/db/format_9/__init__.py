"""The steps from format 8 to format 9, one for each feature."""
