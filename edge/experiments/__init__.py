"""Arms, and which session or car gets which."""
