"""The words of price lists in many languages, from `words.toml`."""

from edge.importing.tabular.header import heading_key
from edge.importing.tabular.tills import data_file, listed

_WORDS = data_file(__package__, "words.toml")


def _keys(name: str) -> frozenset[str]:
    return frozenset(map(heading_key, listed(_WORDS["cells"][name])))


HEADINGS = {field: listed(words) for field, words in _WORDS["headings"].items()}
OPTION_VALUE, NO_DISH, OPEN_PRICE = map(_keys, ("option-value", "no-dish", "open-price"))
SOLD, NOT_SOLD = map(_keys, ("sold", "not-sold"))
