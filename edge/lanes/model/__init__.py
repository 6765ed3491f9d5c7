"""A till's lines, and how they are matched to the menu."""
