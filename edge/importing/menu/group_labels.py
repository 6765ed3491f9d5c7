"""How a menu file names option groups: `Spice; Sauce #2`, where two groups are called Sauce."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from edge.core.names import slug
from edge.importing.tabular.cells import is_blank
from edge.menu.model.menu import OptionGroup

Key = tuple[str, int]

_NUMBERED = re.compile(r"(.+) #(\d{1,5})")
_PIECE = re.compile(r"(?:\\[;\\]|[^;])+")
_ESCAPED = re.compile(r"\\([;\\])")


def of(groups: Iterable[OptionGroup]) -> dict[str, str]:
    """By id."""
    seen, labels = Counter[str](), {}
    for group in groups:
        seen[slug(group.name)] += 1
        needs_number = (number := seen[slug(group.name)]) > 1 or _NUMBERED.fullmatch(group.name)
        labels[group.id] = f"{group.name} #{number}" if needs_number else group.name
    return labels


def name_in(label: str) -> str:
    return match[1] if (match := _NUMBERED.fullmatch(label)) else label


def key(label: str) -> Key:
    match = _NUMBERED.fullmatch(label)
    return (slug(match[1]), int(match[2])) if match else (slug(label), 1)


def joined(labels: Iterable[str]) -> str:
    return "; ".join(re.sub(r"[;\\]", r"\\\g<0>", label) for label in labels)


def split(cell: str, known: Container[Key]) -> Iterator[str]:
    """A comma separates too, unless it is in a known name."""
    for piece in (_ESCAPED.sub(r"\1", piece).strip() for piece in _PIECE.findall(cell)):
        for label in [piece] if key(piece) in known else map(str.strip, piece.split(",")):
            if label and (key(label) in known or not is_blank(label)):
                yield label
