"""What has moved between two orders of the same things."""

from collections.abc import Sequence
from difflib import SequenceMatcher


def moved(old: Sequence[str], new: Sequence[str]) -> set[str]:
    """Those of both lists that lie outside the long runs which the two have in common."""
    runs = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    stayed = {id for start, _, length in runs for id in old[start : start + length]}
    return (set(old) & set(new)) - stayed
