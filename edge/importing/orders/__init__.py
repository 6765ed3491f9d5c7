"""Tills' exports, and Maitre's own."""
