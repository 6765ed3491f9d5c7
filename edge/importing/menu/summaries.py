"""What is said of a menu, at the command line and in the console alike."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from edge.core.wording import counted, short_list
from edge.menu.model import sizes
from edge.menu.model.menu import Menu

if TYPE_CHECKING:
    from edge.importing.menu.service import MenuImport


def menu_size(menu: Menu) -> str:
    categories = counted(len(menu.categories), "category", "categories")
    dishes = len(
        {(item.size_of, None) if item.size_of else (None, id) for id, item in menu.items.items()}
    )
    sizes = f" with {len(menu.items):,} variations" if dishes != len(menu.items) else ""
    return f"{counted(dishes, 'item')}{sizes} in {categories}"


def menu_checks(report: "MenuImport") -> Iterator[str]:
    """What the owner should look at."""
    before, after = report.before.items, report.after
    items, staying = after.items.values(), {*after.items, *report.new_ids}
    if gone := [item.name for id, item in before.items() if id not in staying]:
        yield f"Taken off, with their history kept: {short_list(gone)}."
    if twice := [name for name, count in Counter(item.name for item in items).items() if count > 1]:
        yield f"Listed under more than one id: {short_list(twice)}."
    if losses := [item.name for item in items if (item.cost or 0) > item.price]:
        yield f"Cost is above price: {short_list(losses)}."
    if broken := [i.name for i in items if any(after.items.keys().isdisjoint(c) for c in i.parts)]:
        yield f"Not offered, as a part has left the menu: {short_list(broken)}."
    if 0 < len(unknown := [i.name for i in items if after.allergens[i.id] is None]) < len(items):
        yield f"Allergens unknown, so hidden from a guest who excludes any: {short_list(unknown)}."
    if len(unknown) == len(items):
        yield "No dish has its allergens, so a guest who excludes any sees none."
    renamed = [i for i in items if i.id in before and before[i.id].name != i.name]
    kept = [item.name for item in renamed if item.allergens is not None]
    if kept and "allergens" not in report.file.table.headings:
        yield f"Renamed, and keeping the allergens entered before: {short_list(kept)}."
    if odd := [after.items[id].name for id in sizes.lacking(report.before, after)]:
        names = short_list(odd, most=20)
        yield f"Without an allergen that another of its sizes has gained: {names}."
    if new_ids := report.new_ids:
        yield (
            f"New ids for {counted(len(new_ids), 'known item')}. Their history and rules move with "
            "them, but a model knows only the old ids: run `maitre train` again."
        )


def lost_allergens(report: "MenuImport") -> str | None:
    now, lost = report.after.allergens, []
    for id, had in report.before.allergens.items():
        has = now.get(new := report.new_ids.get(id, id))
        if had and has is not None and (gone := had - has):
            lost.append(f"{report.after.items[new].name} ({', '.join(sorted(gone))})")
    return f"This file takes allergens off: {short_list(lost, most=20)}." if lost else None
