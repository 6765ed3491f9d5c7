"""Which item a till's line is. Nothing is guessed: in doubt, it is none.

1. Its `item`, if that is on the menu.
2. What the manager has said of its PLU and name.
3. Its PLU, unless its name is that of another item, and no short form of this one's.
4. Its name, if only one item has it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from edge.core.names import slug
from edge.lanes.model.lines import Label, TillLine
from edge.lanes.model.spelling import code_key, is_part_of, name_key
from edge.menu.model.menu import Item, Menu

_Index = dict[str, set[str]]


class Mapped(NamedTuple):
    """What a manager has said. No `item` means that it is not a menu item."""

    label: Label
    item: str | None


class Match(NamedTuple):
    item: str | None
    is_settled: bool = True  # or else the manager should be asked


def key_of(label: Label) -> Label:
    """The same however the till pads it."""
    return Label(code_key(label.plu), slug(label.name) if label.name else "")


class MenuIndex:
    @staticmethod
    @lru_cache(maxsize=1)
    def of(menu: Menu) -> "MenuIndex":
        return MenuIndex(menu)

    def __init__(self, menu: Menu) -> None:
        self.menu, items = menu, menu.items.values()
        self._codes = _index((code_key(item.id), item.id) for item in items)
        self._names = _index((slug(item.name), item.id) for item in items)
        self._spellings = _index((name_key(n), item.id) for item in items for n in _names(item))

    def with_code(self, code: str) -> set[str]:
        return {code} if code in self.menu.items else self._codes.get(code_key(code), set())

    def with_name(self, name: str) -> set[str]:
        return self._names.get(slug(name)) or self._spellings.get(name_key(name), set())

    def candidates(self, label: Label) -> set[str]:
        coded = self.with_code(label.plu) if label.plu else set()
        named = self.with_name(label.name) if label.name else set()
        if not (coded or named or label.plu):  # a code in a basket, or a renamed dish's first name
            return self.with_code(label.name) or self.with_code(slug(label.name))
        if named and not coded & named:  # FRIES, with the PLU of the large ones
            named = named | {id for id in coded if is_part_of(label.name, self.menu.name_of(id))}
        return coded & named or coded | named


class Matcher:
    def __init__(self, index: MenuIndex, mapped: Sequence[Mapped] = ()) -> None:
        self.index, self.menu, self.mapped = index, index.menu, mapped
        # A mapping to a dish that has left the menu waits for it to come back.
        valid = (m for m in mapped if m.item is None or m.item in self.menu.items)
        self._mapped = {key_of(label): item for label, item in valid}

    def match(self, line: TillLine) -> Match:
        if line.is_discount:
            return Match(None)
        if line.item in self.menu.items:
            return Match(line.item)
        found = self.of_label(line.label)
        if line.item and not found.is_settled:  # it may be a PLU
            return self.of_label(Label(line.item, ""))
        return found

    def of_label(self, label: Label) -> Match:
        if not any(label):
            return Match(None)
        return self.as_mapped(label) or _only(self.index.candidates(label))

    def as_mapped(self, label: Label) -> Match | None:
        """A PLU that comes with another name is asked about again, since tills reuse them."""
        plu, name = key = key_of(label)
        for known in (key, Label(plu, ""), Label("", name)):
            if known in self._mapped:
                return Match(self._mapped[known])
        said = self._by_half.get(key, set())
        is_open = len(said) == 1 and len(self.index.candidates(label)) != 1
        return Match(next(iter(said))) if is_open else None

    def ids(self, basket: Iterable[str]) -> tuple[str, ...]:
        """What matches nothing stays as it is."""
        items = self.menu.items
        return tuple(id if id in items else self.match(TillLine(id)).item or id for id in basket)

    @cached_property
    def _by_half(self) -> dict[Label, set[str | None]]:
        """For a till's export, say, which has the names but not the PLUs."""
        said = defaultdict(set)
        for (plu, name), item in self._mapped.items():
            said[Label(plu, "")].add(item)
            said[Label("", name)].add(item)
        return dict(said)


def _only(ids: set[str]) -> Match:
    return Match(min(ids)) if len(ids) == 1 else Match(None, is_settled=False)


def _names(item: Item) -> Iterator[str]:
    yield item.name
    if item.size_of and item.size:
        yield f"{item.size_of} {item.size}"


def _index(pairs: Iterable[tuple[str, str]]) -> _Index:
    index = defaultdict(set)
    for key, id in pairs:
        index[key].add(id)
    return dict(index)
