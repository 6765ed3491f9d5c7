"""What editing every dish of a menu stores, and what it does to the cost of a sold-out mark."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.report import print_table
from edge.app.appliance import Appliance
from edge.core.settings import Settings
from edge.db import Db, Tx
from edge.menu import editing
from edge.menu.model.edits import dishes, groups
from edge.menu.model.menu import Category, Choice, Item, Menu, OptionGroup
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.menu.sql import menus
from edge.system import first_run

SIZES = (248, 2_000)
EDITS, TAPS = 248, 40
CATEGORIES, GROUPS, CHOICES = 12, 4, 50


def invented(size: int) -> Menu:
    """All its dishes share the same large option groups."""

    def group(id: str) -> OptionGroup:
        choices = tuple(Choice(f"{id}.{n}", f"Choice {n}", n, ()) for n in range(CHOICES))
        return OptionGroup(id, id.title(), 0, 3, choices)

    options = tuple(group(f"extras-{n}") for n in range(GROUPS))
    items = [
        Item(
            f"dish-{n}", f"Dish {n}", 500, description=f"Invented dish number {n}", options=options
        )
        for n in range(size)
    ]
    parts = (tuple(items[n::CATEGORIES]) for n in range(CATEGORIES))
    return Menu(0, tuple(Category(f"part-{n}", f"Part {n}", own) for n, own in enumerate(parts)))


def _own_options(menu: Menu, n: int) -> Menu:
    own = OptionGroup("", f"Spice {n}", 1, 1, (Choice("", "Mild"), Choice("", "Hot", 50)))
    return groups.create(menu, own, [f"dish-{n}"])[0]


def _shared_choice(menu: Menu, n: int) -> Menu:
    first, *rest = (group := menu.groups[f"extras-{n % GROUPS}"]).choices
    return groups.change(menu, replace(group, choices=(*rest, replace(first, price=999 + n))))


def _added(menu: Menu, n: int) -> Menu:
    new = replace(menu.items["dish-0"], id=f"special-{n}", name=f"Special {n}")
    return dishes.add(menu, new, f"Part {n % CATEGORIES}")


KINDS: dict[str, Callable[[Menu, int], Menu]] = {
    "Price": lambda menu, n: dishes.change(menu, f"dish-{n}", price=999),
    "Rename": lambda menu, n: dishes.rename(menu, f"dish-{n}", f"Renamed dish {n}"),
    "Move": lambda menu, n: dishes.list_in(menu, f"dish-{n}", [f"Part {(n + 1) % CATEGORIES}"]),
    "Reorder": lambda menu, n: dishes.place(menu, f"dish-{n}", f"part-{n % CATEGORIES}", 1),
    "Options of its own": _own_options,
    "A shared choice": _shared_choice,
    "Add": _added,
    "Remove": lambda menu, n: dishes.remove(menu, [f"dish-{n}"] if n else []),
}


def edit(kind: str, n: int, editor: Editor) -> None:
    editing.save(editor, KINDS[kind](editor.menu, n))


def size_of(tx: Tx) -> int:
    """Of the whole database, with its indexes and its log of changes."""
    return int(
        tx.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]
    )


def milliseconds(appliance: Appliance, change: Callable[[Editor], object]) -> float:
    start = time.perf_counter()
    appliance.edit("benchmark", change)
    return 1000 * (time.perf_counter() - start)


def tap(appliance: Appliance) -> float:
    both = (lambda e: e.sell_out("dish-0", Until.NEXT_DAY)), (lambda e: e.put_on_sale("dish-0"))
    return median(milliseconds(appliance, both[n % 2]) for n in range(TAPS))


def measured(folder: Path, size: int, kind: str) -> list[str]:
    first_run.create(folder, Settings.new("GBP", "Europe/London"))
    with Db(folder) as db:
        with db.write() as tx:
            menus.publish(tx, invented(size).categories)
        appliance = Appliance(db)
        before, start = tap(appliance), appliance.read(size_of)
        each = median(milliseconds(appliance, partial(edit, kind, n)) for n in range(EDITS))
        grown, after = appliance.read(size_of) - start, tap(appliance)
    times = f"{before:.1f} ms", f"{after:.1f} ms", f"{after / before:.2f}"
    return [f"{size:,}", kind, f"{each:.0f} ms", f"{grown / 1e6:.2f} MB", *times]


def main() -> None:
    rows = []
    for size, kind in [
        *((SIZES[0], kind) for kind in KINDS),
        (SIZES[1], "Price"),
        (SIZES[1], "Move"),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measured(Path(scratch, "data"), size, kind))
    headings = ["Dishes", "Edit", "One edit", f"Growth after {EDITS} edits"]
    print_table([*headings, "Sold-out mark before", "After", "Ratio"], rows)


if __name__ == "__main__":
    main()
