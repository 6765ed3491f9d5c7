"""What tables order and ask for during a meal, until the staff have seen to it."""
