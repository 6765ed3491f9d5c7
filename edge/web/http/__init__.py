"""What every route shares: declaring it, answering it, and failing."""
