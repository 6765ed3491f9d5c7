"""`maitre status` at head office."""

from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from edge.cli import printing
from edge.cli.messages import worded
from edge.cli.stores import Choice
from edge.core.money import Currency
from edge.core.wording import counted
from edge.fleet.office import status
from edge.fleet.office.status import ChainFigures, Figures
from edge.fleet.office.stores import SHARING_WORDS
from edge.reports.status import StoreStatus

_HEADINGS = "Store|Region|Sales|Sessions|At the tables|Orders|At the till|Of that, refunds"


def show(choice: Choice, folder: Path, as_json: bool) -> None:
    with choice.read(folder) as (tx, stores):
        found, caveats = status.of_chain(tx, stores), list(status.caveats(tx, stores))
    if as_json:
        shown = found.stores[choice.ids[0]] if choice.is_one_store else found
        click.echo(msgspec.json.encode(shown).decode())
        return
    printing.say([f"Folder    {folder} (head office, {counted(len(stores), 'store')})"])
    printing.say(_described(found))
    if caveats:
        printing.say(["", *(f"{store}: {worded(caveat)}" for store, caveat in caveats)])


def totals(
    figures: Figures | StoreStatus, currency: Currency | None, advice: str = ""
) -> Iterator[str]:
    """The lines that a restaurant's status has too."""
    if not (currency and figures.sessions and figures.orders):
        return
    money = currency.format
    yield f"Sessions  {figures.sessions.count:,}, {money(figures.sessions.revenue)}"
    yield f"Orders    {figures.orders.count:,}, {money(figures.orders.revenue)}"
    if (refunds := figures.refunds) and refunds.count:
        yield f"Refunds   {refunds.count:,}, {money(refunds.revenue)}, taken off"
    if (held := figures.held) and held.count:
        waiting = f"{counted(held.count, 'order')}, {money(held.revenue)}"
        yield f"Held back {waiting}, in no total{advice}"


def _described(chain: ChainFigures) -> Iterator[str]:
    if not chain.by_currency:
        yield "No sales have been collected. At a store, run `maitre fleet share on`."
    for figures in chain.by_currency:
        if len(chain.by_currency) > 1:
            yield ""
        yield from totals(figures, figures.currency)
    if len(chain.stores) > 1:
        rows = [
            [id, found.region or "", SHARING_WORDS[found.sharing], *_cells(found)]
            for id, found in chain.stores.items()
        ]
        yield from ("", *printing.lined_up(_HEADINGS.split("|"), rows))


def _cells(found: Figures) -> list[str]:
    if not (found.currency and found.sessions and found.orders and found.refunds):
        return [""] * 5
    money = found.currency.format
    return [
        *(f"{found.sessions.count:,}", money(found.sessions.revenue)),
        *(f"{found.orders.count:,}", money(found.orders.revenue)),
        money(found.refunds.revenue) if found.refunds.count else "",
    ]
