"""A rate, as people type one."""

import re
from decimal import Decimal

from edge.core.errors import BadInput


def read_percent(typed: str, most: int, decimals: int) -> int:
    """In units of its last decimal: with two, 12.5% is 1250. Nothing typed is 0."""
    match = re.fullmatch(rf"\s*(\d{{1,2}}(?:[.,]\d{{1,{decimals}}})?)?\s*%?\s*", typed)
    if not match or (percent := Decimal((match[1] or "0").replace(",", "."))) > most:
        raise BadInput(
            "bad_rate",
            "{typed!r} is not a percentage from 0 to {most}, with at most {decimals} decimals.",
            typed=typed[:20],
            most=most,
            decimals=decimals,
        )
    return int(percent.scaleb(decimals))
