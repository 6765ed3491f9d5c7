"""Pure changes to a menu. Each function gives a new menu, and stores nothing."""
