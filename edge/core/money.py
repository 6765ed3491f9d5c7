"""Money is a whole number of a currency's minor units."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from babel import localedata, numbers

from edge.core.errors import BadInput

_UNLISTED_SIGNS = {"JPY": "円", "CNY": "元", "KRW": "원", "KWD": "kd", "BHD": "bd", "INR": "rs"}
# ISO 4217's minor units, in its list of 1 January 2026. Every other currency has 2.
_ISO_DECIMALS = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}


@dataclass(frozen=True)
class Currency:
    code: str
    # Stored with the restaurant, so that new currency tables can never rescale its history.
    decimals: int

    @classmethod
    def named(cls, code: str) -> "Currency":
        code = code.strip().upper()
        if not numbers.is_currency(code):
            raise BadInput(
                "unknown_currency",
                "{code!r} is not an ISO 4217 code such as GBP or USD",
                field="currency",
                code=code,
            )
        return cls(code, _iso_decimals(code))

    @property
    def usual_decimals(self) -> int:
        """As people write prices. Forints have two decimals, but no coin is that small."""
        return min(self.decimals, numbers.get_currency_precision(self.code))

    @property
    def iso_scale(self) -> float:
        """ISO 4217's minor units in one of this restaurant's."""
        return 10.0 ** (_iso_decimals(self.code) - self.decimals)

    @property
    def symbol(self) -> str:
        return numbers.get_currency_symbol(self.code, locale="en")

    def is_written_as(self, sign: str) -> bool:
        """Whether some locale abbreviates this currency so, as with `kr` or `Ft`."""
        return _spelling(sign) in {*_local_signs(self.code), _UNLISTED_SIGNS.get(self.code)}

    def amount(self, minor_units: int) -> Decimal:
        """With the usual decimals, unless that would hide some of it."""
        exact = Decimal(minor_units).scaleb(-self.decimals)
        usual = round(exact, self.usual_decimals)
        return usual if usual == exact else exact

    def format(self, minor_units: int) -> str:
        return f"{self.code} {self.amount(minor_units):,f}"


def _iso_decimals(code: str) -> int:
    return next((decimals for decimals, codes in _ISO_DECIMALS.items() if code in codes.split()), 2)


def _spelling(sign: str) -> str:
    return sign.casefold().strip(". ")


@cache
def _local_signs(code: str) -> set[str]:
    def uses_it(locale: str) -> bool:
        return code in numbers.get_territory_currencies(locale.rpartition("_")[2])

    locales = filter(uses_it, localedata.locale_identifiers())
    return {_spelling(numbers.get_currency_symbol(code, locale)) for locale in locales}
