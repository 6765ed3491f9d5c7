"""A whole menu, merged with a file by the rules in `merge`.

An allergen that is added to one size is added to the others, which is a clash too.
"""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from edge.menu.model import sizes
from edge.menu.model.category_merge import CategoryMerge
from edge.menu.model.fields import Fields, fields_of, item_from, listed_fields
from edge.menu.model.menu import Category, Choice, Item, Menu
from edge.menu.model.merge import Cause, Disagreement, Rows, Stated, Terms, ThreeWay
from edge.menu.model.option_merge import Groups, OptionMerge, known_groups


class Said(NamedTuple):
    """A file's menu, and which of its values the file has cells for."""

    menu: Menu
    of_items: Stated
    of_categories: Stated
    groups: Groups  # those that it defines
    of_options: Stated


class Merge:
    """All ids of items are the file's. `retired` and `last_choices` are as last listed."""

    def __init__(
        self,
        terms: Terms,
        current: Menu,
        retired: Mapping[str, Item],
        last_choices: Mapping[str, Choice],
        file: Said,
    ) -> None:
        self.current, self._retired = current, retired
        known = known_groups(current, retired.values())
        self.options = OptionMerge(terms, known, last_choices, file.groups, file.of_options)
        self._categories = CategoryMerge(terms, current, file.menu, file.of_categories)
        self.terms, self.file = self._categories.terms, self._categories.file
        self._items = ThreeWay(self.terms, _rows, _rows(current), _rows(self.file), file.of_items)
        merged = self._items.merged(self._added)
        self._items.pass_allergens_on(merged, lambda id, gone: self._replaces(id, gone, merged))
        self.categories = self._with_other_sizes(Menu(0, self._arranged(merged)))
        parts = self._items, self._categories.rows, self.options.rows
        self.clashes = [clash for part in parts for clash in part.clashes]
        self.kept = [found for part in parts for found in part.kept]

    @property
    def names(self) -> dict[str, str]:
        """Of the rows that are not items, by key."""
        return self._categories.names | self.options.names

    def to_remember(self, is_settled: bool) -> tuple[Category, ...] | None:
        """The next import's earlier state, unless the one before must serve again."""
        doubts = (clash for clash in self.clashes if clash.cause is Cause.OLDER)
        if not is_settled and not all(self.terms.answers(clash.key) for clash in doubts):
            return None
        groups, said = self.options.to_remember(is_settled), self._items.to_remember(is_settled)
        items = {id: _item(id, fields, groups) for id, fields in said.items()}
        return self._categories.to_remember(items, is_settled)

    def _added(self, id: str) -> Fields:
        """A dish that comes back has what it had, where the file does not say otherwise."""
        rows, lapsed = self._items, self.terms.earlier.lapsed
        new, last = rows.new[id], _row(fields_of(self._retired[id])) if id in self._retired else {}
        if last:
            last["last_day"] = new.get("last_day")  # its old one is over
        if last and id in lapsed and id not in rows.old:
            old = _row(fields_of(lapsed[id]))
            return rows.with_changes(id, old, last | {"category": new["category"]})
        filled = last | {name: value for name, value in new.items() if value is not None}
        if "allergens" in new:
            filled["allergens"] = rows.value(id, "allergens", None, last.get("allergens"))
        return filled

    def _replaces(self, id: str, gone: str, listed: Rows) -> bool:
        """It is a size of the same product, or in the same category with a like name or price."""
        ours, theirs = self.file.product_keys[id], self.current.product_keys[gone]
        new, old = listed[id], self._items.old[gone]
        is_like = new["price"] == old["price"] or get_close_matches(ours, [theirs])
        return ours == theirs or bool(is_like and set(new["category"]) & set(old["category"]))

    def _with_other_sizes(self, merged: Menu) -> tuple[Category, ...]:
        """Also for a size that the file adds, if the file is behind on the dish's allergens."""
        behind = sizes.lacking(self.file, merged).items()
        lacking = {id: missing for id, missing in behind if id not in self.current.items}
        added = {}
        for id, missing in (lacking | sizes.lacking(self.current, merged)).items():
            has = frozenset(merged.items[id].allergens or ())
            clash = Disagreement(id, "allergens", has, has | missing, has, Cause.SIZE)
            if self._items.settled(clash) != has:
                added[id] = missing
        return sizes.with_allergens(merged, added)

    def _arranged(self, merged: Rows) -> tuple[Category, ...]:
        members: dict[str, dict[str, Item]] = {}
        for id, fields in merged.items():
            for category in fields["category"]:
                members.setdefault(category, {})[id] = _item(id, fields, self.options.groups)
        return self._categories.arranged(members)


def _rows(menu: Menu) -> Rows:
    return {id: _row(fields) for id, fields in listed_fields(menu).items()}


def _row(fields: Fields) -> Fields:
    """A dish only names its groups."""
    return fields | {"options": tuple(group.id for group in fields["options"] or ()) or None}


def _item(id: str, fields: Fields, groups: Groups) -> Item:
    options = tuple(groups[group] for group in fields.get("options") or ())
    return item_from(id, fields | {"options": options})
