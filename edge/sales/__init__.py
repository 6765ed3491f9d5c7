"""Finished sessions and orders: taking them in, counting each once, and correcting them."""
