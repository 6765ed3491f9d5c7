"""Invented guests and drivers, and the truth about them. They share no code with any learner."""
