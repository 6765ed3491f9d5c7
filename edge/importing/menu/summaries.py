"""What is said of a menu, at the command line and in the console alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from edge.core.wording import Notice, counted, notice, short_list
from edge.db.changes import Detail
from edge.importing import DRY_RUN
from edge.menu.model import sizes
from edge.menu.model.menu import Menu
from edge.menu.model.merge import Answer

if TYPE_CHECKING:
    from edge.importing.menu.service import MenuImport

CHANGES = notice("menu_changes", "Changes, old -> new:")
UNCHANGED = notice("menu_unchanged", "The menu is unchanged.")
_CLASHES = {
    None: notice("clashes_open", "Clashes, in which the menu keeps its own until you choose:"),
    Answer.KEEP: notice("clashes_kept", "Clashes, in which the menu keeps its own:"),
    Answer.FILE: notice("clashes_taken", "Clashes, in which the file wins:"),
}


def menu_size(menu: Menu) -> str:
    categories = counted(len(menu.categories), "category", "categories")
    items = menu.items.values()
    dishes = len({(item.size_of, None) if item.size_of else (None, item.id) for item in items})
    sizes = f" with {len(menu.items):,} variations" if dishes != len(menu.items) else ""
    return f"{counted(dishes, 'item')}{sizes} in {categories}"


def summary(report: "MenuImport") -> list[Notice]:
    verb = "Would save" if report.dry_run else "Saved"
    saved = notice("menu_saved", "{verb} the menu: {change}.", verb=verb, change=report.change)
    return [
        notice("menu_read", "Read {size}.", size=menu_size(report.file.menu)),
        *report.file.table.summary(),
        *(() if report.choices.overwrite else _disagreements(report)),
        *listed(CHANGES, report.details),
        *menu_checks(report),
        *filter(None, [lost_allergens(report)]),
        UNCHANGED if report.before.version == report.after.version else saved,
        *[DRY_RUN] * report.dry_run,
    ]


def listed(heading: Notice, entries: Iterable[object]) -> list[Notice]:
    lines = [notice("list_entry", "  {text}", text=str(entry)) for entry in entries]
    return [heading, *lines] if lines else []


def _disagreements(report: "MenuImport") -> Iterator[Notice]:
    def both(detail: Detail) -> str:
        return f"{detail.subject}, {detail.field}: {detail.old} (the file has {detail.new})"

    if earlier := report.origin.compared_with:
        yield notice("menu_compared", "Compared with {earlier}.", earlier=earlier)
    heading = notice("values_kept", "Kept, since the file has not changed them:")
    yield from listed(heading, map(both, report.kept))
    for answer, heading in _CLASHES.items():
        clashes = (clash for clash in report.clashes if report.choices.answers(clash.key) == answer)
        yield from listed(heading, (f"{both(clash.detail)}. {clash.why}" for clash in clashes))


def spared(report: "MenuImport") -> Notice | None:
    if not report.spared:
        return None
    if report.file.table.has_left_out:
        return notice(
            "dishes_spared_for_bad_rows",
            "Still on the menu, as no dish is taken off while rows are left out: {names}.",
            names=short_list(report.spared),
        )
    return notice(
        "dishes_spared",
        "Not in this file, and still on the menu: {names}.",
        names=short_list(report.spared),
    )


def menu_checks(report: "MenuImport") -> Iterator[Notice]:
    """What the owner should look at."""
    for finding, names in _findings(report):
        if names:
            yield notice("menu_check", "{finding}: {names}.", finding=finding, names=names)
    if set(report.after.allergens.values()) == {None}:
        yield notice(
            "no_allergens_known",
            "No dish has its allergens, so a guest who excludes any sees none.",
        )
    if report.new_ids:
        yield notice(
            "new_item_ids",
            "New ids for {items}. Their history and rules move with them, but a model knows only "
            "the old ids until it is trained again.",
            items=counted(len(report.new_ids), "known item"),
        )


def _findings(report: "MenuImport") -> Iterator[tuple[str, str]]:
    before, after = report.before.items, report.after
    items = after.items.values()
    yield "Taken off, with their history kept", short_list(report.taken_off)
    twice = [name for name, count in Counter(item.name for item in items).items() if count > 1]
    yield "Listed under more than one id", short_list(twice)
    yield "Cost is above price", short_list([i.name for i in items if (i.cost or 0) > i.price])
    broken = [i.name for i in items if any(after.items.keys().isdisjoint(c) for c in i.parts)]
    yield "Not offered, as a part has left the menu", short_list(broken)
    if len(unknown := [i.name for i in items if after.allergens[i.id] is None]) < len(items):
        yield "Allergens unknown, so hidden from a guest who excludes any", short_list(unknown)
    if "allergens" not in report.file.table.headings:
        renamed = [i for i in items if i.id in before and before[i.id].name != i.name]
        kept = [item.name for item in renamed if item.allergens is not None]
        yield "Renamed, and keeping the allergens entered before", short_list(kept)
    unused = [g.name for id, g in report.file.said.groups.items() if id not in after.groups]
    yield "Option groups that are left out, as no dish has them", short_list(unused)
    unsure = [choice.name for choice in after.choices.values() if choice.allergens is None]
    yield "Choices whose allergens are unknown", short_list(unsure)
    odd = [after.items[id].name for id in sizes.lacking(report.before, after)]
    yield "Without an allergen that another of its sizes has gained", short_list(odd, most=20)


def lost_allergens(report: "MenuImport") -> Notice | None:
    now, lost = report.after.allergens, []
    for id, had in report.before.allergens.items():
        has = now.get(new := report.new_ids.get(id, id))
        if had and has is not None and (gone := had - has):
            lost.append(f"{report.after.items[new].name} ({', '.join(sorted(gone))})")
    for id, choice in report.before.choices.items():
        left = report.after.choices.get(id, choice).allergens
        if left is not None and (dropped := set(choice.allergens or ()) - set(left)):
            lost.append(f"{choice.name} ({', '.join(sorted(dropped))})")
    if names := short_list(lost, most=20):
        return notice("allergens_lost", "This file takes allergens off: {names}.", names=names)
    return None
