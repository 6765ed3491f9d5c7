"""Pages for people: the console, and the tablet's, board's and cashier's screens."""
