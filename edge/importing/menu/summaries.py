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
    dishes = len(
        {(item.size_of, None) if item.size_of else (None, id) for id, item in menu.items.items()}
    )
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
        yield notice("compared_with", "Compared with {earlier}.", earlier=earlier)
    heading = notice("values_kept", "Kept, since the file has not changed them:")
    yield from listed(heading, map(both, report.kept))
    for answer, heading in _CLASHES.items():
        clashes = (clash for clash in report.clashes if report.choices.answers(clash.key) == answer)
        yield from listed(heading, (f"{both(clash.detail)}. {clash.why}" for clash in clashes))


def menu_checks(report: "MenuImport") -> Iterator[Notice]:
    """What the owner should look at."""
    before, after = report.before.items, report.after
    items, staying = after.items.values(), {*after.items, *report.new_ids}
    if names := short_list([item.name for id, item in before.items() if id not in staying]):
        yield notice("items_retired", "Taken off, with their history kept: {names}.", names=names)
    if names := short_list([name for name, n in Counter(i.name for i in items).items() if n > 1]):
        yield notice("names_repeated", "Listed under more than one id: {names}.", names=names)
    if names := short_list([item.name for item in items if (item.cost or 0) > item.price]):
        yield notice("cost_above_price", "Cost is above price: {names}.", names=names)
    broken = [i.name for i in items if any(after.items.keys().isdisjoint(c) for c in i.parts)]
    if names := short_list(broken):
        yield notice(
            "part_retired", "Not offered, as a part has left the menu: {names}.", names=names
        )
    yield from _allergen_checks(report)
    if report.new_ids:
        yield notice(
            "new_item_ids",
            "New ids for {items}. Their history and rules move with them, but a model knows only "
            "the old ids until it is trained again.",
            items=counted(len(report.new_ids), "known item"),
        )


def _allergen_checks(report: "MenuImport") -> Iterator[Notice]:
    before, after, items = report.before.items, report.after, report.after.items.values()
    unknown = [item.name for item in items if after.allergens[item.id] is None]
    if len(unknown) == len(items):
        yield notice(
            "no_allergens_known",
            "No dish has its allergens, so a guest who excludes any sees none.",
        )
    elif names := short_list(unknown):
        yield notice(
            "allergens_unknown",
            "Allergens unknown, so hidden from a guest who excludes any: {names}.",
            names=names,
        )
    renamed = [i for i in items if i.id in before and before[i.id].name != i.name]
    names = short_list([item.name for item in renamed if item.allergens is not None])
    if names and "allergens" not in report.file.table.headings:
        yield notice(
            "renamed_keep_allergens",
            "Renamed, and keeping the allergens entered before: {names}.",
            names=names,
        )
    if names := short_list([after.items[i].name for i in sizes.lacking(report.before, after)], 20):
        yield notice(
            "size_lacks_allergen",
            "Without an allergen that another of its sizes has gained: {names}.",
            names=names,
        )


def lost_allergens(report: "MenuImport") -> Notice | None:
    now, lost = report.after.allergens, []
    for id, had in report.before.allergens.items():
        has = now.get(new := report.new_ids.get(id, id))
        if had and has is not None and (gone := had - has):
            lost.append(f"{report.after.items[new].name} ({', '.join(sorted(gone))})")
    if names := short_list(lost, most=20):
        return notice("allergens_lost", "This file takes allergens off: {names}.", names=names)
    return None
