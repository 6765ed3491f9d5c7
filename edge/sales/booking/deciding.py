"""A manager's decision on orders that are held back."""

from dataclasses import replace
from enum import StrEnum
from functools import partial

from edge.core.wording import counted
from edge.db import Db, Tx, changes, editions, restaurant
from edge.sales.booking.book import Book
from edge.sales.booking.comparing import is_alike, says_the_same
from edge.sales.booking.drafts import in_batches
from edge.sales.sql import copies, held, refunds
from edge.sales.sql.copies import Booked, Copy


class Decision(StrEnum):
    KEEP = "keep"
    REPLACE = "replace"
    ADD = "add"


_DONE = {
    Decision.KEEP: "the same sale as one that is stored, which stays as it is",
    Decision.REPLACE: "the same sale as one that is stored, and counted in its place",
    Decision.ADD: "another sale, and added",
}


def decide(db: Db, serials: list[int], decision: Decision, who: str) -> str | None:
    """What was done, in words. None if all of them had been decided already."""
    decided: list[Copy] = []

    def decide_one(tx: Tx, serial: int) -> None:
        if (found := held.by_serial(tx, serial)) and (rival := copies.booked(tx, found.rival)):
            _decide(Book(tx, restaurant.settings(tx)), found.copy, rival, decision)
            decided.append(found.copy)

    in_batches(partial(db.write, background=len(serials) > 1), serials, decide_one)
    if not decided:
        return None
    with db.write() as tx:
        refunds.settle(tx)
        money = restaurant.settings(tx).currency.format(sum(c.order.revenue for c in decided))
        which = f"order {decided[0].order.id}" if len(decided) == 1 else None
        what = f"Held back, {which or counted(len(decided), 'order')}, {money}: {_DONE[decision]}."
        changes.log(tx, restaurant.corrected_now(tx), who, what)
    return what


def _decide(book: Book, copy: Copy, rival: Booked, decision: Decision) -> None:
    """Other files' records of the same order go the same way."""
    tx, key = book.tx, rival.row.key
    alike = (c for c in rival.held if c.key.number == copy.key.number and is_alike(c, copy))
    together = list(alike) or [copy]
    copies.remove(tx, together)
    first, *rest = (replace(c, doubt=None) for c in together)
    if decision is Decision.ADD:
        key = book.add_new(first)
    else:
        rest.append(first)
        if not says_the_same(first, rival.row):
            _overrule(book, rival.row, first if decision is Decision.REPLACE else rival.row)
    if rest and (booked := copies.booked(tx, key)):
        book.join(booked, *rest)
    editions.touch(tx)


def _overrule(book: Book, row: Copy, winner: Copy) -> None:
    copies.keep_own(book.tx, row.order)
    is_void = winner is row and row.receipt.by_manager == "void"
    receipt = replace(row.receipt, by_manager="void" if is_void else "corrected")
    after = copies.with_content(replace(row, receipt=receipt), copies.with_picks(winner, [row]))
    copies.put_row(book.tx, after)
    if winner.revision and winner is not row:
        refunds.note_revision(book.tx, row.order, after.order, book.day_of_arrival(winner))
