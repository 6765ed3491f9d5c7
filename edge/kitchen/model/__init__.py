"""Printers, what they print, and the cards of a station's screen."""
