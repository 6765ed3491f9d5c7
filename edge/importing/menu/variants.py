"""Dishes that take several rows: one for each variant, or for each further category."""

from edge.importing.menu import HAS_GROUP
from edge.importing.menu.till_columns import MORE_SIZES
from edge.importing.tabular.cells import is_blank
from edge.importing.tabular.table import Table

_LISTS = {"category": ", ", "options": "; "}
# What a till says only in a dish's first row. Its other details are shared later.
_OF_THE_DISH = ("item", "category", "taxonomy", "kind", "sellable", "archived", "no-dish")
_OF_A_PARENT = (*_OF_THE_DISH, "description", "photo", "options", "diets", HAS_GROUP, "enabled")


def join_options(table: Table) -> None:
    """A variant of two options is one size, such as `Melon, Litre`."""
    more = [name for name in table.cells if name.startswith(MORE_SIZES)]
    columns = [table.cells.pop(name) for name in more]
    if columns and "size" in table.cells:
        rows = zip(table.cells["size"], *columns, strict=True)
        table.cells["size"] = [", ".join(v for v in row if not is_blank(v)) for row in rows]


def gather_lists(table: Table) -> None:
    """Clover gives a dish's further categories and option groups a row each."""
    lists = _LISTS.keys() & table.cells.keys()
    dish, is_more = None, []
    for index, own in enumerate(zip(*map(table.column, ("item", "price", "size")), strict=True)):
        is_more.append(dish is not None and not any(own))
        if any(own):
            dish = index
        elif dish is not None:
            for name in lists:
                cells = table.cells[name]
                cells[dish] = _LISTS[name].join(filter(None, (cells[dish], cells[index])))
    table.split_off(is_more)


def complete(table: Table, is_export: bool) -> None:
    """Afterwards each variant's row has its dish's name, and a row that only heads them is gone."""
    names, prices, sizes = table.cells["item"], table.cells["price"], table.column("size")
    handles, first, parents = table.column("handle"), 0, set[int]()
    first_rows = {handle: row for row, handle in reversed(list(enumerate(handles))) if names[row]}
    for row in range(len(table)):
        if handles[row]:
            first = first_rows.get(handles[row], row)
        elif names[row] and names[row] != names[first]:
            first = row
        is_parent = not prices[first] and not sizes[first] and bool(sizes[row])
        follows = handles[row] or (sizes[row] and (sizes[row - 1] or first == row - 1))
        if first == row or not follows or not (sizes[row] or prices[row]):
            continue
        shared = _OF_A_PARENT if is_parent else _OF_THE_DISH if is_export and not names[row] else ()
        for name, cells in table.cells.items():
            if name == "item" or (name.startswith(shared) and name != "item-id"):
                cells[row] = cells[row] or cells[first]
        parents.update([first] * is_parent)
    table.split_off(row in parents for row in range(len(table)))
