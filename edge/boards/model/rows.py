"""A board has one row for each dish, with the prices of its sizes side by side."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Annotated

from msgspec import Struct

from edge.core.decoding import doc
from edge.core.names import is_size
from edge.menu.model import calories
from edge.menu.model.availability import Availability
from edge.menu.model.diets import Diet, shown_diets
from edge.menu.model.menu import Item, Menu

_SIZES_A_ROW = 4
_LONGEST_SIZE = 16
_LONGEST_DESCRIPTION = 120  # a longer one is left out, since nothing on a board is cut
_MOST_NAMED_CHOICES = 2
_PLAIN_SIZE = "Regular"
_WORD = re.compile(r"[^\s()\[\]]+")
_SEPARATORS = " -\u2013\u2014,:"


class BoardPrice(Struct, omit_defaults=True):
    """One size of a dish."""

    id: Annotated[str, doc("The item's id.")]
    price: Annotated[int, doc("In minor units, with the cheapest choices that must be made.")]
    size: Annotated[str | None, doc("Such as Large. Left out if the row has no sizes.")] = None
    is_lowest: Annotated[bool, doc("The price includes choices, and others may cost more.")] = False
    kcal: Annotated[tuple[int, int] | None, doc("Its lowest and highest calories.")] = None


class BoardRow(Struct, omit_defaults=True):
    """A dish with its sizes. A key that does not apply is left out."""

    name: Annotated[str, doc("Without a size, if its prices have sizes.")]
    prices: Annotated[list[BoardPrice], doc("Up to four, in the owner's order.")]
    description: Annotated[str | None, doc("Left out if it is too long for a board.")] = None
    includes: Annotated[str | None, doc("What a meal comes with, in words.")] = None
    photo: Annotated[str | None, doc("The path of its picture.")] = None
    diets: Annotated[list[Diet], doc("The diets that every size suits.")] = []
    is_special: Annotated[bool, doc("It is sold only until a last day.")] = False
    is_promoted: Annotated[bool, doc("The owner promotes it.")] = False


def rows_of(
    sizes: Sequence[Item], availability: Availability, promoted: Collection[str]
) -> Iterator[BoardRow]:
    """Sizes that cannot be told apart in a word or two each get a row, under their whole name."""
    if named := _with_short_sizes(sizes):
        name, labels = named
        pairs = list(zip(sizes, labels, strict=True))
        for start in range(0, len(pairs), _SIZES_A_ROW):
            yield _row(name, pairs[start : start + _SIZES_A_ROW], availability, promoted)
    else:
        yield from (_row(item.name, [(item, None)], availability, promoted) for item in sizes)


def lowest_price(item: Item) -> int:
    """A dish that cannot be had without a paid choice must not look cheaper than it is."""
    needed = (sorted(c.price for c in group.choices)[: group.min] for group in item.options)
    return item.price + sum(map(sum, needed))


def photo_path(item: Item) -> str | None:
    return item.photo and f"/v1/photos/{item.photo}"


def _with_short_sizes(sizes: Sequence[Item]) -> tuple[str, list[str]] | None:
    """The dish's name and a label for each size: as the menu states them, or from their names."""
    if len(sizes) < 2:
        return None
    stated = {item.size_of for item in sizes}
    if len(stated) == 1 and (name := stated.pop() or ""):
        labels = [item.size or "" for item in sizes]
    else:
        name, labels = _taken_apart([item.name for item in sizes])
    labels = [label or _PLAIN_SIZE for label in labels]
    are_distinct = len({label.casefold() for label in labels}) == len(labels)
    are_short = max(map(len, labels)) <= _LONGEST_SIZE
    return (name, labels) if name and are_distinct and are_short else None


def _taken_apart(names: Sequence[str]) -> tuple[str, list[str]]:
    """The words that all the names have, and what is left of each."""
    worded = [_WORD.findall(name) for name in names]
    shared = set.intersection(*({word.casefold() for word in words} for words in worded))
    # A unit stays with its number: "Cola 330 ml" and "Cola 500 ml".
    pairs = pairwise(map(str.casefold, worded[0]))
    shared -= {unit for n, unit in pairs if n not in shared and is_size(f"{n} {unit}")}

    def joined(words: list[str], are_shared: bool) -> str:
        own = (word for word in words if (word.casefold() in shared) is are_shared)
        return " ".join(own).strip(_SEPARATORS)

    return joined(worded[0], True), [joined(words, False) for words in worded]


def _row(
    name: str,
    sizes: Sequence[tuple[Item, str | None]],
    availability: Availability,
    promoted: Collection[str],
) -> BoardRow:
    menu, items = availability.menu, [item for item, _ in sizes]
    marks = [shown_diets(item.diets, menu.allergens[item.id]) for item in items]
    description = next(filter(None, (item.description for item in items)), "")
    return BoardRow(
        name,
        [_price(menu, item, label) for item, label in sizes],
        description=_if_short(description),
        includes=_if_short(_includes(items, availability)),
        photo=next(filter(None, map(photo_path, items)), None),
        diets=[diet for diet in marks[0] if all(diet in own for own in marks)],
        is_special=all(item.last_day for item in items),
        is_promoted=any(item.id in promoted for item in items),
    )


def _price(menu: Menu, item: Item, size: str | None) -> BoardPrice:
    price = lowest_price(item)
    return BoardPrice(item.id, price, size, price != item.price, calories.of_item(menu, item.id))


def _includes(sizes: Sequence[Item], availability: Availability) -> str:
    """What a meal comes with. Nothing, if its sizes come with different dishes."""
    menu = availability.menu

    def named(part: tuple[str, ...]) -> str:
        listed = [id for id in part if id in menu.items and id not in availability.sold_out]
        names = dict.fromkeys(menu.items[id].size_of or menu.items[id].name for id in listed)
        homes = dict.fromkeys(menu.homes[id].name for id in listed)
        if len(names) > _MOST_NAMED_CHOICES:
            return f"a choice of {' or '.join(homes)}"
        return " or ".join(names)

    worded = {_in_a_sentence([*filter(None, map(named, item.parts))]) for item in sizes}
    return worded.pop() if len(worded) == 1 else ""


def _in_a_sentence(parts: Sequence[str]) -> str:
    """As in "Burger with Fries and Cola". Commas show how far an "or" reaches."""
    if len(parts) < 2:
        text = "".join(parts)
    else:
        main, *between, last = parts
        pause = "," if any(" or " in part for part in parts) else ""
        rest = f"{', '.join(between)}{pause} and {last}" if between else last
        text = f"{main}{pause if ' or ' in main else ''} with {rest}"
    return text[:1].upper() + text[1:]


def _if_short(text: str) -> str | None:
    return " ".join(text.split()) if 0 < len(text) <= _LONGEST_DESCRIPTION else None
