"""Which of a meal's parts some items can fill."""

from collections.abc import Iterable, Sequence


def seated(parts: Sequence[Sequence[str]], items: Iterable[str]) -> dict[int, str]:
    """By part, the item that fills it. As many as can be, and the earlier ones before the later.

    An item moves to another part to make room (augmenting paths).
    """
    holders: dict[int, str] = {}

    def place(id: str, tried: set[int]) -> bool:
        for number, part in enumerate(parts):
            if id in part and number not in tried:
                tried.add(number)
                if number not in holders or place(holders[number], tried):
                    holders[number] = id
                    return True
        return False

    for id in items:
        place(id, set())
    return holders
