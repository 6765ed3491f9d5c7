"""Training, reviews, diners and clusters."""

TEMPLATES: dict[str, str] = {}
