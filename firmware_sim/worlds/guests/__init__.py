"""Guests who read a menu on a tablet."""
