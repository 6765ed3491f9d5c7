"""The sales tax that the cashier's page shows. It is worked out there, and never stored."""

from typing import Annotated

from edge.core.decoding import Strict, doc

ONE_PERCENT = 1_000  # New York's rate is 8.875%
MOST_PERCENT = 50


class Tax(Strict, frozen=True, omit_defaults=False):
    """The restaurant's one rate of sales tax."""

    rate: Annotated[
        int,
        doc("In thousandths of a percent: 8875 is 8.875%.", ge=0, le=MOST_PERCENT * ONE_PERCENT),
    ]
    is_included: Annotated[bool, doc("Whether the menu's prices include it.")] = False

    @property
    def percent(self) -> str:
        return f"{self.rate / ONE_PERCENT:g}"

    def __str__(self) -> str:
        how = "included in the prices" if self.is_included else "added to the prices"
        return f"{self.percent}%, {how}" if self.rate else "none"
