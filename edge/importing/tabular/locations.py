"""Files that cover several of an owner's locations."""

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.importing.tabular.header import Places
from edge.importing.tabular.table import Table, read_flag

_ENABLED, _PRICE = "enabled at ", "price at "


def library_columns(headings: list[str]) -> Places:
    """Square's item library has `Enabled NAME` and `Price NAME` for each location."""
    places = {heading.casefold(): place for place, heading in enumerate(headings)}
    found: Places = {}
    for place, heading in enumerate(headings):
        word, _, name = heading.partition(" ")
        if word.casefold() == "enabled" and (price := places.get(f"price {name}".casefold())):
            found |= {_ENABLED + name: [place], _PRICE + name: [price]}
    return found


def narrow_library(table: Table) -> None:
    """Keep what the location sells, at its prices. With none named, they must agree on those."""
    every = [field.removeprefix(_ENABLED) for field in table.cells if field.startswith(_ENABLED)]
    if not (names := _chosen(table, every)):
        return
    sold = [
        table.parse(_ENABLED + name, lambda cell: not cell or read_flag(cell)) for name in names
    ]
    for index, usual in enumerate(table.cells["price"]):
        own = (table.cells[_PRICE + name][index] or usual for name in names)
        prices = {price for price, here in zip(own, sold, strict=True) if here[index]}
        if len(prices) > 1:
            raise table.error(index, f"the price depends on the location; {_which(every)}")
        table.cells["price"][index] = prices.pop() if prices else usual
    table.skip((not any(places) for places in zip(*sold, strict=True)), "not sold at this location")
    if len(names) > 1:
        table.notes.append(f"It lists what any location sells; to choose one {_which(every)}.")


def narrow_sales(table: Table) -> None:
    every = list(filter(None, dict.fromkeys(table.column("location"))))
    if table.options.location:
        names = _chosen(table, every)
        table.skip((cell not in names for cell in table.cells["location"]), "another location")
    elif len(every) > 1:
        table.notes.append(f"It has the sales of several locations; to choose one {_which(every)}.")


def _chosen(table: Table, names: list[str]) -> list[str]:
    if not (wanted := table.options.location):
        return names
    if found := [name for name in names if slug(name) == slug(wanted)]:
        return found
    raise BadInput(f"{table.path}: {_which(names) if names else 'it names no locations'}")


def _which(names: list[str]) -> str:
    return f"pass --location with one of {', '.join(map(repr, names[:8]))}"
