"""What a till says and what follows from it, with no socket and no disk."""
