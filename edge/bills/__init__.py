"""Each table's bill, and the tickets by which guests, staff and kitchen work on it."""
