"""Price lists."""

HAS_GROUP = "options "  # begins the field of a till's column of Y and N for one group
