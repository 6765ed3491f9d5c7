"""What head office holds of its stores, over all time, as `maitre status` counts it at each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from edge.core.money import Currency
from edge.core.wording import Notice, counted, notice
from edge.db import Tx
from edge.experiments.model.sentences import money_amount
from edge.fleet.office import collected, takings, verdicts
from edge.fleet.office.ledger import Standing
from edge.fleet.office.stores import Sharing, Store
from edge.fleet.office.takings import SetAside
from edge.reports.status import ClockStatus
from edge.sales.sql.sales import Totals

_ALL_TIME = """SELECT kind, part = 'refund', sum(count), sum(revenue) FROM daily_sales
    WHERE store = ? AND standing = 'counts' AND part != 'abandoned' GROUP BY 1, 2"""


class Figures(Struct, frozen=True, kw_only=True):
    """As in a restaurant's status. Null is unknown, which is not zero."""

    currency: Currency | None = None
    sessions: Totals | None = None
    orders: Totals | None = None
    refunds: Totals | None = None
    held: Totals | None = None
    never_closed: int | None = None


class StoreFigures(Figures, frozen=True, kw_only=True):
    sharing: Sharing
    region: str | None
    collected_at: datetime | None
    model: str | None
    clock: ClockStatus | None
    set_aside: dict[Standing, int]  # how many records


class ChainFigures(Figures, frozen=True, kw_only=True):
    """Its own figures are null unless all stores have one currency."""

    by_currency: list[Figures]
    stores: dict[str, StoreFigures]


def of_chain(tx: Tx, stores: Sequence[Store]) -> ChainFigures:
    aside = takings.set_aside(tx)
    each = {store.id: _of_store(tx, store, aside.get(store.id, [])) for store in stores}
    by_code = defaultdict(list)
    for found in each.values():
        if found.currency:
            by_code[found.currency.code].append((found.currency, found))
    sums = [_added_up(by_code[code]) for code in sorted(by_code)]
    own = _fields(sums[0]) if len(sums) == 1 else {}
    return ChainFigures(**own, by_currency=sums, stores=each)


def _of_store(tx: Tx, store: Store, aside: list[SetAside]) -> StoreFigures:
    member, clock = store.member, None
    if member:
        vitals = member.health.vitals
        behind_s = round((member.heard_at - vitals.clock).total_seconds())
        clock = ClockStatus(vitals.clock_is_synchronised, behind_s)
    return StoreFigures(
        **_fields(_figures(tx, store)),
        sharing=store.sharing,
        region=store.region,
        collected_at=member.collected_at if member else None,
        model=member.health.vitals.model if member else None,
        clock=clock,
        set_aside={found.standing: found.records for found in aside},
    )


def _figures(tx: Tx, store: Store) -> Figures:
    rows = tx.execute(_ALL_TIME, [store.id])
    found = {(kind, bool(is_refund)): Totals(*sums) for kind, is_refund, *sums in rows}
    if not store.currency or not (found or store.sharing is Sharing.CURRENT):
        return Figures()
    parts = ("session", False), ("order", False), ("order", True)
    sessions, sold, refunds = (found.get(part, Totals(0, 0)) for part in parts)
    own_numbers = refunds.count - collected.refunds_under_their_sales(tx, store.id)
    summary = verdicts.summary(tx, store.id)
    return Figures(
        currency=store.currency,
        sessions=sessions,
        orders=Totals(sold.count + own_numbers, sold.revenue + refunds.revenue),
        refunds=refunds,
        held=Totals(*summary.held) if summary else None,
        never_closed=summary.never_closed if summary else None,
    )


def _added_up(own: list[tuple[Currency, StoreFigures]]) -> Figures:
    common = takings.finest(currency for currency, _ in own)

    def total(name: str) -> Totals:
        parts = ((currency, getattr(found, name)) for currency, found in own)
        return takings.total(common, (part for part in parts if part[1]))

    return Figures(
        currency=common,
        sessions=total("sessions"),
        orders=total("orders"),
        refunds=total("refunds"),
        held=total("held"),
        never_closed=sum(found.never_closed or 0 for _, found in own),
    )


def _fields(figures: Figures) -> dict[str, Any]:
    return {name: getattr(figures, name) for name in Figures.__struct_fields__}


def caveats(tx: Tx, stores: Sequence[Store]) -> Iterator[tuple[str, Notice]]:
    """For each store, what its figures leave out."""
    aside = takings.set_aside(tx)
    for store in stores:
        if why := _why_incomplete(store):
            yield store.id, why
        if not (currency := store.currency):
            continue
        summary = verdicts.summary(tx, store.id)
        if summary and summary.held[0]:
            yield (
                store.id,
                notice(
                    "store_holds_back",
                    "It holds back {orders}, worth {money}. They are in no total.",
                    orders=counted(summary.held[0], "order"),
                    money=money_amount(summary.held[1], currency),
                ),
            )
        yield from ((store.id, _set_aside(found, currency)) for found in aside.get(store.id, []))


def _why_incomplete(store: Store) -> Notice | None:
    if store.sharing is Sharing.OFF and store.profile:
        return notice(
            "store_stopped_sharing", "It has stopped sharing, so its later sales are missing."
        )
    if store.sharing is Sharing.OFF:
        return notice("store_not_sharing", "It does not share its sales.")
    if store.sharing is Sharing.OFFLINE:
        return notice("store_offline", "It is offline, so its latest sales may be missing.")
    if store.sharing is Sharing.BEHIND and store.member:
        waiting = counted(store.member.health.waiting or 0, "record")
        return notice("store_behind", "It has {waiting} still to send.", waiting=waiting)
    return None


def _set_aside(found: SetAside, currency: Currency) -> Notice:
    sales = counted(found.records, "record")
    if found.standing is Standing.LOST:
        return notice(
            "sales_lost_in_restore",
            "Since it was restored, it lacks {sales} that it had sent, worth {money}. They are in "
            "no total. Head office's export has them, for the store to import.",
            sales=sales,
            money=money_amount(found.revenue, currency),
        )
    if found.standing is Standing.OTHER_CURRENCY:
        return notice(
            "sales_in_other_currency",
            "It was set up anew in another currency, which leaves {sales} in no total.",
            sales=sales,
        )
    return notice(
        "sales_unreadable",
        "Head office cannot read {sales}, which are in no total. Upgrade it and tzdata, and then "
        "switch the store's sharing on again.",
        sales=sales,
    )
