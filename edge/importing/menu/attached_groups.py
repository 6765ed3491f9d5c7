"""Which option groups each dish has: those in its Options cell, and those that a till marks Y."""

from collections.abc import Mapping, Sequence
from itertools import chain

from edge.core.wording import short_list
from edge.importing.menu import HAS_GROUP, group_labels
from edge.importing.menu.columns import group_named_in
from edge.importing.menu.option_rows import OptionRows
from edge.importing.tabular.table import Table, read_flag
from edge.menu.model.menu import OptionGroup

Options = tuple[OptionGroup, ...]


def attached(
    table: Table, groups: OptionRows, rows: Mapping[str, Sequence[int]], had: Mapping[str, Options]
) -> dict[str, Options]:
    """For the items of which the file says it. Of an item's `rows`, the first filled one counts."""
    cells = table.parse("options", lambda cell: list(group_labels.split(cell, groups.by_label)))
    flags = {
        label: table.parse(field, lambda cell: read_flag(cell) if cell else None)
        for field, heading in table.headings.items()
        if field.startswith(HAS_GROUP) and (label := group_named_in(heading))
    }
    found, unknown, typed = {}, dict[str, None](), table.column("options")
    for id, places in rows.items():
        filled = next((row for row in places if typed[row]), places[0])
        marked = ((label, column[row]) for label, column in flags.items() for row in places[::-1])
        wanted = dict.fromkeys(cells[filled], True)
        wanted |= {n: flag for n, flag in marked if flag is not None and n not in cells[filled]}
        meant = {label: _meant(label, groups, had[id]) for label in wanted}
        unknown |= dict.fromkeys(label for label in wanted if wanted[label] and not meant[label])
        # A misspelt name must not take the group that it means off the dish.
        is_whole = "options" in table.cells and all(meant[label] for label in cells[filled])
        if is_whole or any(meant.values()):
            on, off = ([g for n, g in meant.items() if g and wanted[n] is f] for f in (True, False))
            listed = chain(() if is_whole else had[id], on)
            found[id] = tuple({g.id: g for g in listed if g in on or g not in off}.values())
    _report(table, list(unknown))
    return found


def _meant(label: str, groups: OptionRows, had: Options) -> OptionGroup | None:
    """Of two groups with one name, a file that defines neither means the dish's own."""
    named = groups.by_label.get(group_labels.key(label))
    if named and (named.id in groups.defined or group_labels.name_in(label) != label):
        return named
    return next((own for own in had if own.name.casefold() == label.casefold()), named)


def _report(table: Table, unknown: list[str]) -> None:
    if unknown:
        table.notice(
            "groups_without_choices",
            "The file gives no choices for these option groups, so no dish gets them yet: {names}. "
            "Make each one under the same name on any dish. Then import this file again, and "
            "all its dishes get it.",
            names=short_list(list(map(repr, unknown)), most=20),
        )
