"""Files that cover several of an owner's locations."""

from edge.core.errors import BadInput
from edge.core.names import slug
from edge.core.wording import Notice, notice
from edge.importing.tabular.header import Places
from edge.importing.tabular.sources import choices
from edge.importing.tabular.table import Table, read_flag

ENABLED, PRICE = "enabled at ", "price at "
_PRICE_BESIDE = {"enabled": "price", "activado": "precio", "habilitado": "precio", "activé": "prix"}


def library_columns(headings: list[str]) -> Places:
    """Square's item library has `Enabled NAME` and `Price NAME` for each location."""
    places = {heading.casefold(): place for place, heading in enumerate(headings)}
    found: Places = {}
    for place, heading in enumerate(headings):
        word, _, name = heading.partition(" ")
        price = places.get(f"{_PRICE_BESIDE.get(word.casefold())} {name}".casefold())
        if name and price:
            found |= {ENABLED + name: [place], PRICE + name: [price]}
    return found


def narrow_library(table: Table) -> None:
    """Keep what the location sells, at its prices. With none named, they must agree on those."""
    known = [field.removeprefix(ENABLED) for field in table.cells if field.startswith(ENABLED)]
    if not (names := _chosen(table, known)):
        return
    ask = _ask(known)
    sold = [table.parse(ENABLED + name, lambda cell: not cell or read_flag(cell)) for name in names]
    is_chosen = "price" in dict(table.options.columns)
    for index, usual in () if is_chosen else enumerate(table.cells["price"]):
        own = (table.cells[PRICE + name][index] or usual for name in names)
        prices = {price for price, here in zip(own, sold, strict=True) if here[index]}
        if len(prices) > 1:
            why = notice("price_by_location", "the price depends on the location; {ask}", ask=ask)
            raise table.error(index, why)
        table.cells["price"][index] = prices.pop() if prices else usual
    table.skip((not any(places) for places in zip(*sold, strict=True)), "not sold at this location")
    if len(names) > 1:
        table.notice("all_locations_menu", "It lists what any location sells; {ask}.", ask=ask)


def narrow_sales(table: Table) -> None:
    locations = list(filter(None, dict.fromkeys(table.column("location"))))
    if table.options.location:
        names = _chosen(table, locations)
        table.skip((cell not in names for cell in table.cells["location"]), "another location")
    elif len(locations) > 1:
        ask = _ask(locations)
        table.notice(
            "all_locations_sales", "It has the sales of several locations; {ask}.", ask=ask
        )


def _chosen(table: Table, names: list[str]) -> list[str]:
    if not (wanted := table.options.location):
        return names
    if found := [name for name in names if slug(name) == slug(wanted)]:
        return found
    path, ask = table.path, _ask(names)
    if not names:
        raise BadInput("no_locations", "{path}: it names no locations", path=path)
    raise BadInput("unknown_location", "{path}: it has no such location; {ask}", path=path, ask=ask)


def _ask(names: list[str]) -> Notice:
    return notice("choose_location", "choose one of {listed}", listed=choices(names, most=8))
