"""What editing every dish of a menu stores, and what it does to the cost of a sold-out mark."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.report import print_table
from edge.app.appliance import Appliance
from edge.core.settings import Settings
from edge.db import Db
from edge.importing.menu.service import import_menu
from edge.menu import editing
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.system import first_run

SIZES = (248, 2_000)
EDITS, TAPS = 248, 40


def milliseconds(appliance: Appliance, change: Callable[[Editor], object]) -> float:
    start = time.perf_counter()
    appliance.edit("benchmark", change)
    return 1000 * (time.perf_counter() - start)


def tap(appliance: Appliance) -> float:
    both = (lambda e: e.sell_out("dish-0", Until.NEXT_DAY)), (lambda e: e.put_on_sale("dish-0"))
    return median(milliseconds(appliance, both[n % 2]) for n in range(TAPS))


def edit(appliance: Appliance, dish: int) -> float:
    item = replace(appliance.config.current.menu.items[f"dish-{dish}"], price=999)
    return milliseconds(appliance, lambda editor: editing.change_items(editor, {item.id: item}))


def stored(db: Db) -> int:
    with db.read() as tx:
        return sum(len(str(value)) for row in tx.execute("SELECT * FROM menus") for value in row)


def measured(scratch: Path, dishes: int) -> list[str]:
    rows = "".join(
        f"Category {n % 12},Dish {n},5,Invented dish number {n}\n" for n in range(dishes)
    )
    (file := scratch / "menu.csv").write_text(f"Category,Name,Price,Description\n{rows}")
    first_run.create(scratch / "data", Settings.new("GBP", "Europe/London"))
    with Db(scratch / "data") as db:
        import_menu(db, file, who="benchmark")
        appliance = Appliance(db)
        whole, before = stored(db), tap(appliance)
        each = median(edit(appliance, dish) for dish in range(EDITS))
        after, menus = tap(appliance), stored(db) / whole
    times = f"{before:.1f} ms", f"{after:.1f} ms", f"{after / before:.2f}"
    return [f"{dishes:,}", f"{each:.0f} ms", f"{menus:.1f}", *times]


def main() -> None:
    rows = []
    for dishes in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measured(Path(scratch), dishes))
    headings = ["Dishes", "An edit", f"Whole menus' worth stored after {EDITS} edits"]
    print_table([*headings, "Sold-out mark before", "After", "Ratio"], rows)


if __name__ == "__main__":
    main()
