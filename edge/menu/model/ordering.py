"""What has moved between two orders of the same things, and moving it back."""

from collections.abc import Hashable, Sequence, Set
from difflib import SequenceMatcher
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def moved(old: Sequence[T], new: Sequence[T]) -> set[T]:
    """Those of both lists that lie outside the long runs which the two have in common."""
    both = set(old) & set(new)
    was, now = ([each for each in order if each in both] for order in (old, new))
    runs = SequenceMatcher(None, was, now, autojunk=False).get_matching_blocks()
    return both - {each for start, _, length in runs for each in was[start : start + length]}


def reverted(old: Sequence[T], new: Sequence[T], now: Sequence[T]) -> list[T]:
    """`now`, without what the step from `old` to `new` added, removed or moved."""
    added, removed = set(new) - set(old), set(old) - set(new)
    back = removed | (moved(old, new) & set(now))
    return put_back([each for each in now if each not in added], back, old)


def put_back(order: Sequence[T], these: Set[T], like: Sequence[T]) -> list[T]:
    """Each of `these` goes after the nearest one that it follows in `like`."""
    found, place = [each for each in order if each not in these], 0
    for each in like:
        if each in these:
            found.insert(place, each)
        if each in found:
            place = found.index(each) + 1
    return found
