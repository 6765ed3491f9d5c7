"""Categories merge too. A renamed one has a new id, so it is recognised by its dishes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from edge.core.names import slug
from edge.menu.model.fields import Fields, translated_fields, translations_from
from edge.menu.model.menu import Category, Item, Menu
from edge.menu.model.merge import Rows, Stated, Terms, ThreeWay, in_order

_KEY = "category:"


class CategoryMerge:
    """In `terms` and `file`, each category has the id that it has on the current menu."""

    def __init__(self, terms: Terms, current: Menu, file: Menu, stated: Stated) -> None:
        earlier, now, own = terms.earlier, _by_id(current), _by_id(file)
        in_menu = _renames(earlier.menu, current)
        in_file = _renames(earlier.menu, file) if terms.takes_off else {}
        back = {new: in_menu.get(old, old) for old, new in in_file.items() if new not in now}
        self._ids = in_menu | back
        states = earlier.menu, earlier.same_columns, earlier.older
        menu, usual, older = map(self._under_current_ids, states)
        earlier = replace(earlier, menu=menu, same_columns=usual, older=older)
        self.terms, self.file = terms._replace(earlier=earlier), self._under_current_ids(file)
        self._own, self._sides = own, (_by_id(menu), now, _by_id(self.file))
        rows = _rows(self.file)
        by_key = {_KEY + self._ids.get(id, id): fields for id, fields in stated.items()}
        self.rows = ThreeWay(self.terms, _rows, _rows(current), rows, by_key)
        self._fields = rows | self.rows.now
        for key in (key for key in rows if key in self.rows.now):
            old = self.rows.old.get(key, {})
            self._fields[key] = self.rows.with_changes(key, old, self.rows.now[key])

    @property
    def names(self) -> dict[str, str]:
        return {key: f"Category {fields['name']}" for key, fields in self._fields.items()}

    def arranged(self, members: Mapping[str, Mapping[str, Item]]) -> tuple[Category, ...]:
        """`members` has each category's items."""
        _, now, new = self._sides
        listed = {*members, *filter(self._stands_empty, now | new)}
        order = in_order(listed, *map(list, self._sides))
        return tuple(self._category(id, members.get(id, {})) for id in order)

    def to_remember(self, items: Mapping[str, Item], is_settled: bool) -> tuple[Category, ...]:
        said = self.rows.to_remember(is_settled)

        def remembered(own: Category) -> Category:
            fields = said.get(_KEY + self._ids.get(own.id, own.id), {"name": own.name})
            return _from(own.id, fields, [items[i.id] for i in own.items if i.id in items])

        return tuple(map(remembered, self._own.values()))

    def _stands_empty(self, id: str) -> bool:
        """Whether it belongs on the menu even with no dish."""
        old, now, new = (side.get(id) for side in self._sides)
        if new:
            return bool(now) or not (old or new.items)
        return bool(now and not now.items and not (old and self.terms.takes_off))

    def _category(self, id: str, items: Mapping[str, Item]) -> Category:
        sides = [side.get(id) for side in self._sides]
        order = in_order(items, *([item.id for item in c.items] if c else [] for c in sides))
        fields, now = self._fields[_KEY + id], sides[1]
        own_id = now.id if now and now.name == fields["name"] else slug(fields["name"])
        return _from(own_id, fields, [items[item] for item in order])

    def _under_current_ids(self, menu: Menu) -> Menu:
        found: dict[str, Category] = {}
        for category in menu.categories if self._ids else ():
            id = self._ids.get(category.id, category.id)
            first = found.get(id, category)
            items = {item.id: item for item in (*first.items, *category.items)}
            found[id] = replace(first, id=id, items=tuple(items.values()))
        return Menu(menu.version, tuple(found.values())) if self._ids else menu


def _renames(before: Menu, after: Menu) -> dict[str, str]:
    """Old id to new, where most dishes of a category that is gone are most of a new one's."""
    old, new, found = _by_id(before), _by_id(after), dict[str, str]()
    for gone in (category for category in before.categories if category.id not in new):
        dishes = (after.listings_of.get(item.id, ()) for item in gone.items)
        homes = Counter(after.listings[dish].category for places in dishes for dish in places)
        left = sum(item.id in after.items for item in gone.items)
        for id, count in homes.most_common():
            known = sum(item.id in before.items for item in new[id].items)
            if id not in old and id not in found.values() and 2 * count > max(left, known):
                found.setdefault(gone.id, id)
    return found


def _by_id(menu: Menu) -> dict[str, Category]:
    return {category.id: category for category in menu.categories}


def _rows(menu: Menu) -> Rows:
    return {
        _KEY + c.id: {"name": c.name, "role": c.role, **translated_fields(c)}
        for c in menu.categories
    }


def _from(id: str, fields: Fields, items: list[Item]) -> Category:
    return Category(id, fields["name"], tuple(items), translations_from(fields), fields.get("role"))
