"""Taking back one change to the menu, and keeping every later one.

- A value that the change set returns to what it was, unless it has been changed again.
  A dish that has left since is passed over, as long as there is anything else to undo.
- What the change added goes, unless it has been changed or put to use since. A category or an
  option group that other dishes have joined stays for them.
- What the change removed returns to its place, unless that place is gone or its name is taken.
- An allergen that was taken off and entered again belongs to the later change.

Whatever breaks one of these rules is `InTheWay`, and then nothing is undone.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from edge.core.names import slug
from edge.menu.model import ordering
from edge.menu.model.menu import Menu
from edge.menu.model.records import (
    CHILDREN,
    ROOT,
    Fields,
    Key,
    Kind,
    menu_from,
    reachable,
    record,
    records,
    with_lasting_ids,
)

Records = dict[Key, Fields]


class InTheWay(Exception):
    """`field` may be a record that this one contains. With none, it is its coming or going."""

    def __init__(self, key: Key, field: str | Key | None = None) -> None:
        self.key, self.field = key, field

    def last_changed_in(self, versions: Iterable[Menu]) -> int | None:
        """Of the same versions that `undone` was given."""
        values = [(menu.version, self._value(menu)) for menu in with_lasting_ids(versions)][1:]
        steps = zip(values[1:], values, strict=False)
        return max((version for (version, new), (_, old) in steps if new != old), default=None)

    def _value(self, menu: Menu) -> object:
        fields = record(menu, self.key)
        if isinstance(self.field, Key):
            return fields is not None and self.field in fields[CHILDREN]
        return fields[self.field] if fields and self.field else bool(fields)


def undone(versions: Iterable[Menu]) -> Menu:
    """`versions` runs from the one before the change up to the current one."""
    history = with_lasting_ids(versions)
    before, after = records(next(history)), records(current := next(history))
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    gained = {key: _allergens(after.get(key)) - _allergens(before.get(key)) for key in changed}
    watched, lapsed = [key for key in changed if gained[key]], set[Key]()
    for current in history:
        lapsed.update(key for key in watched if gained[key] - _allergens(record(current, key)))
    now = records(current)
    for key in (key for key in lapsed if gained[key] & _allergens(now.get(key))):
        raise InTheWay(key, "allergens")
    gone = [
        k for k in changed if k.kind is Kind.ITEM and k in before and k in after and k not in now
    ]
    result = _Undo(before, after, now).of([key for key in changed if key not in gone])
    if gone and result == menu_from(now):
        raise InTheWay(gone[0])
    return result


def _allergens(fields: Fields | None) -> set[str]:
    return set((fields or {}).get("allergens") or ())


class _Undo:
    def __init__(self, before: Records, after: Records, now: Records) -> None:
        self._before, self._after, self._now = before, after, now
        self._result = dict(now)

    def of(self, changed: list[Key]) -> Menu:
        self._require_unmoved()
        for key in changed:
            self._revert(key)
        for key in changed:
            self._keep_if_joined(key)
        listed = reachable(self._result)
        for key in chain(self._homeless(changed, listed), listed - self._result.keys()):
            raise self._lost(key)
        for key in self._now.keys() - listed:
            self._require_untouched(key)
        self._result = {key: fields for key, fields in self._result.items() if key in listed}
        for key in self._result:
            self._require_parts(key)
        self._require_free_names()
        return menu_from(self._result)

    def _require_unmoved(self) -> None:
        """A dish that the change added or moved has not moved on."""
        old, new, now = map(_homes, (self._before, self._after, self._now))
        for item in (item for item in new if item in now and new[item] != old.get(item)):
            if now[item] not in (new[item], old.get(item)):
                raise InTheWay(min(now[item] ^ new[item], key=str), item)

    def _revert(self, key: Key) -> None:
        old, new, now = (side.get(key) for side in (self._before, self._after, self._now))
        if old is None:
            if now and new:
                own = [child for child in now[CHILDREN] if child not in new[CHILDREN]]
                self._result[key] = now | ({CHILDREN: own} if key.kind is Kind.CATEGORY else {})
        elif new is None:
            if now and now != old:
                raise InTheWay(key)
            self._result[key] = old
        elif now is None:
            raise InTheWay(key)
        else:
            self._result[key] = {name: self._value(key, name) for name in now}

    def _value(self, key: Key, name: str) -> object:
        old, new, now = (side[key][name] for side in (self._before, self._after, self._now))
        if old == new or now == old:
            return now
        if now == new:
            return old
        if name != CHILDREN or ordering.moved(old, new) & ordering.moved(new, now):
            raise InTheWay(key, name)
        return ordering.reverted(old, new, now)

    def _keep_if_joined(self, key: Key) -> None:
        is_new = key.kind is Kind.CATEGORY and key not in self._before and key in self._now
        if is_new and self._result[key][CHILDREN]:
            order = ordering.put_back(
                self._result[ROOT][CHILDREN], {key}, self._now[ROOT][CHILDREN]
            )
            self._result[ROOT] = {CHILDREN: order}

    def _homeless(self, changed: list[Key], listed: set[Key]) -> Iterator[Key]:
        """What should be back on the menu, and is not."""
        return (key for key in changed if key in self._before and key not in listed)

    def _lost(self, key: Key) -> InTheWay:
        """Either it has left the menu since, or what held it has."""
        holders = (k for k, fields in self._before.items() if key in fields[CHILDREN])
        return InTheWay(key if key in self._after else next(holders, key))

    def _require_untouched(self, key: Key) -> None:
        """It goes. That must lose nothing but what the change itself made."""
        if key not in self._after or key in self._before:
            raise InTheWay(key)
        for name, value in self._now[key].items():
            if value != self._after[key][name]:
                raise InTheWay(key, name)

    def _require_parts(self, key: Key) -> None:
        """A meal neither loses a part that it gained since, nor regains one that has left."""
        parts = (Key(Kind.ITEM, id) for id in chain(*self._result[key].get("parts", ())))
        for part in (part for part in parts if part not in self._result):
            if part in self._now and not _has(self._before.get(key), part):
                raise InTheWay(key, "parts")
            if part in self._after and not _has(self._now.get(key), part):
                raise InTheWay(part)

    def _require_free_names(self) -> None:
        before, now = map(_by_name, (self._before, self._now))
        for (holder, name), alike in _by_name(self._result).items():
            newcomers = alike - before.get((holder, name), set())
            if newcomers and len(alike) > 1 and not alike <= now.get((holder, name), set()):
                key = min(newcomers, key=str)
                has_moved_in = _name(key, self._before.get(key)) == name
                raise InTheWay(holder, key) if has_moved_in else InTheWay(key, "name")


def _by_name(found: Records) -> dict[tuple[Key, str | None], set[Key]]:
    """The categories of the menu, and the items of each category."""
    named: dict[tuple[Key, str | None], set[Key]] = {}
    for holder in (ROOT, *found[ROOT][CHILDREN]):
        for key in found[holder][CHILDREN]:
            named.setdefault((holder, _name(key, found[key])), set()).add(key)
    return named


def _homes(found: Records) -> dict[Key, set[Key]]:
    homes: dict[Key, set[Key]] = {}
    for category in found[ROOT][CHILDREN]:
        for item in found[category][CHILDREN]:
            homes.setdefault(item, set()).add(category)
    return homes


def _name(key: Key, fields: Fields | None) -> str | None:
    if fields is None:
        return None
    return slug(fields["name"][0] if key.kind is Kind.ITEM else fields["name"])


def _has(meal: Fields | None, part: Key) -> bool:
    return bool(meal and any(part.id in ids for ids in meal["parts"]))
