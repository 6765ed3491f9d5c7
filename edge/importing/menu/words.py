"""The words of price lists in many languages, from `words.toml`."""

import tomllib
from importlib.resources import files

from edge.importing.tabular.header import heading_key

_WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def _split(words: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in words.split(","))


def _keys(name: str) -> frozenset[str]:
    return frozenset(map(heading_key, _split(_WORDS["cells"][name])))


HEADINGS = {field: _split(words) for field, words in _WORDS["headings"].items()}
OPTION_VALUE, NO_DISH, OPEN_PRICE = map(_keys, ("option-value", "no-dish", "open-price"))
SOLD, NOT_SOLD = map(_keys, ("sold", "not-sold"))
