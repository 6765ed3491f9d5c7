"""Items and categories, the owner's rules, what is available, and editing them."""
