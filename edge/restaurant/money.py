"""Money is a whole number of a currency's minor units."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from babel import localedata, numbers

from edge.errors import BadInput

_UNLISTED_SIGNS = {"JPY": "円", "CNY": "元", "KRW": "원", "KWD": "kd", "BHD": "bd", "INR": "rs"}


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

    def is_written_as(self, sign: str) -> bool:
        """Whether some locale abbreviates this currency so, as with `kr` or `Ft`."""
        return _spelling(sign) in {*_local_signs(self.code), _UNLISTED_SIGNS.get(self.code)}

    def format(self, minor_units: int) -> str:
        return f"{self.code} {Decimal(minor_units).scaleb(-self.decimals):,f}"

    def format_roughly(self, minor_units: float) -> str:
        """To three digits, which is all that an estimate has."""
        rounded = round(float(f"{minor_units:.3g}"))
        return self.format(rounded).removesuffix("." + "0" * self.decimals)


def _spelling(sign: str) -> str:
    return sign.casefold().strip(". ")


@cache
def _local_signs(code: str) -> set[str]:
    def uses_it(locale: str) -> bool:
        return code in numbers.get_territory_currencies(locale.rpartition("_")[2])

    locales = filter(uses_it, localedata.locale_identifiers())
    return {_spelling(numbers.get_currency_symbol(code, locale)) for locale in locales}
