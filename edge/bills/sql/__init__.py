"""The queries on tickets, parties and bills."""
