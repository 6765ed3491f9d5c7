"""The words of sales exports in many languages, from `words.toml`."""

from edge.importing.tabular.header import heading_key
from edge.importing.tabular.tills import data_file, listed

_WORDS = data_file(__package__, "words.toml")

HEADINGS = {field: listed(words) for field, words in _WORDS["headings"].items()}
PRICES = {kind: listed(words) for kind, words in _WORDS["prices"].items()}
STATUSES = {
    heading_key(word): kind for kind, words in _WORDS["cells"].items() for word in listed(words)
}
