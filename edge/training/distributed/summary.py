"""What a chain's tally comes to: the vocabulary, and a report for people."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from edge.core import limits
from edge.core.wording import counted, short_list
from edge.importing.menu.menu_file import categorised
from edge.importing.orders.sold_items import fit_for_a_menu
from edge.menu.model.menu import Menu
from edge.suggesting.model.history import last_but_strays
from edge.training.distributed.folder import FORMAT, Vocabulary
from edge.training.distributed.tally import UNDATED, Tally


def vocabulary(tally: Tally, menu: Menu) -> Vocabulary:
    """With no menu, the items that were sold make one, as they do for an import."""
    items = dict(sorted(tally.items.items(), key=lambda pair: (-pair[1], pair[0])))
    listed = fit_for_a_menu(tally.listings[id][2:] for id in items)[: limits.MENU_DISHES]
    context: dict[str, dict[str, int]] = defaultdict(dict)
    for (feature, value), count in sorted(tally.context.items()):
        context[feature][value] = count
    until = last_but_strays({moment: tally.days[day] for day, moment in tally.latest.items()})
    categories = menu.categories if menu.items else categorised(Path(), listed)
    return Vocabulary(FORMAT, tally.days.total(), until, items, context, categories)


def report(tally: Tally, files: int, usual_zone: str) -> Iterator[str]:
    if files:
        yield f"Read {counted(tally.rows, 'row')} from {counted(files, 'file')}."
    days = tally.days.keys() - {UNDATED}
    period = f"{min(days)} to {max(days)}" if days else "no dates"
    yield (
        f"Made {counted(tally.days.total(), 'basket')} of {counted(len(tally.items), 'item')} from "
        f"{counted(len(tally.stores), 'store')}, {period}."
    )
    yield f"In the order of adding: {tally.in_adding_order:,} of them. The rest count as unordered."
    if tally.clashes:
        yield f"Read as one item each: {tally.clashes_in_words}."
    if tally.unlisted:
        names = [name or "one with no name" for name in sorted(tally.unlisted)]
        yield f"Not in the list of stores: {short_list(names)}."
    for why, count in sorted(tally.orders_apart.items()):
        yield f"Orders ({why}): {count:,}."
    for why, count in sorted((+tally.rows_skipped).items()):
        yield f"Rows skipped ({why}): {count:,}."
    yield f"Bad rows, left out: {tally.rejects.total:,}."
    yield from (f"  {line}" for line in tally.rejects.commonest())
    if tally.zoneless:
        yield (
            f"No time zone is known for {counted(tally.zoneless, 'store')}, so any UTC times are "
            f"shown in {usual_zone}. --stores gives zones."
        )
