"""The vocabulary: menu, money, rules, sessions and orders."""
