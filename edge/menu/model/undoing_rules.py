"""Taking back one change to the rules, and leaving every other as it is."""

from typing import Any

from msgspec import structs

from edge.menu.model.rules import CategoryRules, ItemRules, MenuRules

_BLANKS: dict[str, Any] = {"items": ItemRules(), "categories": CategoryRules(), "choices": None}


class RuleInTheWay(Exception):
    def __init__(self, id: str) -> None:
        self.id = id


def differing(before: MenuRules, after: MenuRules) -> tuple[MenuRules, MenuRules]:
    """Both, less what they have in common."""

    def less(own: MenuRules, other: MenuRules) -> MenuRules:
        sections = {name: (getattr(own, name), getattr(other, name)) for name in _BLANKS}
        kept = {
            name: {id: rules for id, rules in ours.items() if theirs.get(id) != rules}
            for name, (ours, theirs) in sections.items()
        }
        return structs.replace(own, **kept)

    return less(before, after), less(after, before)


def undone(before: MenuRules, after: MenuRules, current: MenuRules) -> MenuRules:
    is_switched = before.owners_order != after.owners_order
    fields: dict[str, Any] = {"owners_order": (before if is_switched else current).owners_order}
    for name, blank in _BLANKS.items():
        old, new, now = (getattr(rules, name) for rules in (before, after, current))
        reverted = {
            id: _reverted(id, *(side.get(id, blank) for side in (old, new, now)))
            for id in old | new
        }
        fields[name] = {id: rules for id, rules in (now | reverted).items() if rules != blank}
    return structs.replace(current, **fields)


def _reverted(id: str, old: Any, new: Any, now: Any) -> Any:
    if old == new or now == old:
        return now
    if now == new:
        return old
    if not isinstance(now, ItemRules | CategoryRules):
        raise RuleInTheWay(id)
    sides = map(structs.astuple, (old, new, now))
    return type(now)(*(_reverted(id, *values) for values in zip(*sides, strict=True)))
