"""Tickets, bills and their rules."""
