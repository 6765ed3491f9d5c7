"""What was shown: each session's sequence, and each car's suggestions."""
