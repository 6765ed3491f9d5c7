"""The Copper Heron: an invented restaurant, with a model trained on simulated orders."""

import json
from pathlib import Path
from typing import Any

NAME = "The Copper Heron"
CURRENCY = "GBP"
TIMEZONE = "Europe/London"
SPECIAL = "smoked-brisket-burger"  # the demo gives it a last day
MENU = Path(__file__).with_name("menu.csv")
REVIEWS = Path(__file__).with_name("reviews.csv")
INSIGHTS = Path(__file__).with_name("insights.json")
BUNDLE = Path(__file__).with_name("model.bundle")


def tastes() -> dict[str, Any]:
    """What its simulated guests like together, and in the morning."""
    return dict(json.loads(Path(__file__).with_name("tastes.json").read_bytes()))
