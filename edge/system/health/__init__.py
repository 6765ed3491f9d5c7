"""What an owner should know about the box itself, each with its remedy."""
