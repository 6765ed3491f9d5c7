"""Money is a whole number of a currency's minor units."""

from dataclasses import dataclass
from decimal import Decimal

from babel import numbers

from edge.errors import BadInput


@dataclass(frozen=True)
class Currency:
    code: str
    # Stored with the restaurant, so that new currency tables can never rescale its history.
    decimals: int

    @classmethod
    def named(cls, code: str) -> "Currency":
        code = code.strip().upper()
        if not numbers.is_currency(code):
            raise BadInput(f"{code!r} is not an ISO 4217 code such as GBP or USD", "currency")
        return cls(code, numbers.get_currency_precision(code))

    @property
    def symbol(self) -> str:
        return numbers.get_currency_symbol(self.code, locale="en")

    def format(self, minor_units: int) -> str:
        return f"{self.code} {Decimal(minor_units).scaleb(-self.decimals):,f}"
