"""The quotes that a manager has approved, as the menu's answer has them."""

import hashlib
from typing import NamedTuple, Self

from edge.db import Tx
from edge.reviews import sql


class Quotes(NamedTuple):
    by_item: dict[str, str]
    digest: str

    @classmethod
    def load(cls, tx: Tx) -> Self:
        quotes = sql.quotes(tx)
        return cls(quotes, hashlib.sha256(repr(quotes).encode()).hexdigest()[:8])
