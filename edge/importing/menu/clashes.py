"""Where a file and the menu disagree, in words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from edge.core.money import Currency
from edge.core.wording import Notice, notice
from edge.db.changes import Detail
from edge.menu.model.menu import Menu
from edge.menu.model.menu_merge import Merge
from edge.menu.model.merge import Cause, Disagreement
from edge.menu.model.option_merge import GROUP
from edge.menu.wording import MenuWording


class Clash(NamedTuple):
    """Of its `detail`, `old` is what the menu keeps unless the answer is the file's `new`."""

    key: str
    detail: Detail
    why: Notice


class MergeWording(MenuWording):
    def __init__(self, currency: Currency, merge: Merge) -> None:
        menus = merge.terms.earlier.menu, merge.file, merge.current, Menu(0, merge.categories)
        super().__init__(currency, *menus)
        self._merge, self._others = merge, merge.names
        self._groups = menus[0].groups | merge.options.groups

    def clashes(self) -> Iterator[Clash]:
        return (Clash(c.key, self._both(c), self._why(c)) for c in self._merge.clashes)

    def kept(self) -> Iterator[Detail]:
        return map(self._both, self._merge.kept)

    def value(self, field: str, value: Any) -> str:
        """In a merge a dish has only its groups' ids, and only an item's name has a size."""
        if value and field in ("options", GROUP):
            return "; ".join(self._groups[id].name for id in ([value] if field == GROUP else value))
        return value if field == "name" and isinstance(value, str) else super().value(field, value)

    def _both(self, found: Disagreement) -> Detail:
        if found.row not in self._others:
            return self.detail(found.row, found.field, found.kept, found.in_file)
        values = (self.value(found.field, value) for value in (found.kept, found.in_file))
        return Detail(self._others[found.row], found.field, *values)

    def _why(self, clash: Disagreement) -> Notice:
        if clash.cause is Cause.OLDER:
            reason = "The file is like an older menu, so it may only be out of date."
        elif clash.cause:
            kind = "choice" if clash.row in self._others else "dish"
            other = "Another size" if clash.cause is Cause.SIZE else f"The {kind} that it replaces"
            reason = f"{other} has {self.value(clash.field, clash.kept - clash.in_file)} added."
        elif clash.earlier is None:
            reason = "The menu has a value that did not come from this file."
        elif clash.earlier is True:
            reason = "It was taken off the menu, and the file has changed it."
        else:
            earlier = self.value(clash.field, clash.earlier)
            if clash.field in ("price", "cost"):  # the console writes money in its own way
                return notice("clash_price", "Both have changed from {price}.", price=earlier)
            reason = f"Both have changed from {earlier}."
        return notice("clash_reason", "{reason}", reason=reason)
