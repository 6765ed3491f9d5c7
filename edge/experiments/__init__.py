"""Arms, which session or car gets which, and the statistics that compare them."""
