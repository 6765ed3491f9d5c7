"""What a board shows, from the menu and the owner's settings."""
