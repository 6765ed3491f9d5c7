"""Drivers who order at a board."""
