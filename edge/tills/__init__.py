"""A till's own feed: it fills the lanes, and its finished orders are stored."""
