"""Arms and verdicts. Nothing here reads or writes."""
