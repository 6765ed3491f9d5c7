"""What each payer owes. The shares always add up to the bill's total."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from edge.bills.model.bills import Bill


class Share(NamedTuple):
    payer: int  # from 1
    lines: dict[str, Fraction]  # by line id, this payer's part of it
    total: int  # with its part of the service charge


def shares(bill: Bill) -> list[Share]:
    everyone = range(1, bill.split.payers + 1)
    parts: list[dict[str, Fraction]] = [{} for _ in everyone]
    owed = [Fraction(0) for _ in everyone]
    for billed in (billed for billed in bill.lines if not billed.line.is_void):
        payers = bill.split.lines.get(billed.id) or everyone
        for payer in payers:  # one that is named twice has two portions
            part = Fraction(1, len(payers))
            parts[payer - 1][billed.id] = parts[payer - 1].get(billed.id, 0) + part
            owed[payer - 1] += part * billed.line.charged
    totals = _apportioned(bill.total, owed, bill.coin)
    return list(map(Share, everyone, parts, totals))


def totals(bill: Bill) -> list[int]:
    return [share.total for share in shares(bill)] if bill.split.payers > 1 else [bill.total]


def _apportioned(total: int, weights: Sequence[Fraction], coin: int) -> list[int]:
    """In whole coins, by the largest remainders."""
    if not (whole := sum(weights)):
        return [0] * len(weights)
    exact = [total * weight / whole for weight in weights]
    amounts = [amount // coin * coin for amount in exact]
    for payer in sorted(range(len(exact)), key=lambda payer: amounts[payer] - exact[payer]):
        amounts[payer] += min(coin, total - sum(amounts))
    return amounts
