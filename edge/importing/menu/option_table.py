"""Which rows of a price list are about option groups, and are no dishes."""

from collections import Counter

from edge.core.wording import notice
from edge.importing.menu.columns import PRICE_OF
from edge.importing.tabular.table import Table


def split_off_options(table: Table) -> Table:
    if not _defines_groups(table):
        for name in [name for name in ("option-group", "min", "max") if name in table.cells]:
            table.ignore(name)
    _refuse_choice_without_group(table)
    options = table.split_off(map(bool, table.column("option-group")))
    options.cells["price"] = [_one_price(options, index) for index in range(len(options))]
    return options


def _defines_groups(table: Table) -> bool:
    """A column of that name may instead say which group a dish has."""
    fields = table.cells.keys()
    rows = zip(table.column("option-group"), table.column("category"), strict=True)
    has_counts = not fields.isdisjoint({"min", "max"})
    return "option-group" in fields and (
        "options" in fields or (has_counts and not any(map(all, rows)))
    )


def _refuse_choice_without_group(table: Table) -> None:
    """Under a group that is written only once, a row with no category may be either kind."""
    groups, categories = table.column("option-group"), table.column("category")
    names, counts = table.cells["item"], Counter(groups)
    for index, above in enumerate(groups[:-1] if any(categories) else (), 1):
        if above and counts[above] == 1 and names[index] and not groups[index] + categories[index]:
            why = notice(
                "choice_or_dish",
                "{name!r} has no category; if it is a choice, write {group!r} in its row too",
                name=names[index][:60],
                group=above[:60],
            )
            raise table.error(index, why)


def _one_price(table: Table, index: int) -> str:
    """In a list with a column for each size, it may stand in any of them."""
    columns = (name for name in table.cells if name == "price" or name.startswith(PRICE_OF))
    prices = {cell for name in columns if (cell := table.cells[name][index]).strip("-")}
    if len(prices) > 1:
        why = notice(
            "choice_priced_by_size",
            "{name!r} is a choice, and so has one price for all sizes",
            name=table.cells["item"][index][:60],
        )
        raise table.error(index, why)
    return prices.pop() if prices else ""
