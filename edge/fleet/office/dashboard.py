"""All that head office's console and metrics show of the whole chain, worked out in one go."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from edge.alerts.model.problems import Problem
from edge.core.money import Currency
from edge.core.settings import now
from edge.core.wording import Phrasebook
from edge.db import Tx
from edge.experiments.model.headline import Headline
from edge.fleet.office import problems, stores, takings, verdicts
from edge.fleet.office.database import Office
from edge.fleet.office.overview import Overview, Progress, StoreView, overview
from edge.fleet.office.stores import Sharing, Store
from edge.fleet.office.verdicts import Evidence, Together
from edge.reports.sql.daily_sales import DailySales
from edge.sales.sql.sales import Totals

DAYS = 30
_ROLLOUTS = 20


class Sales(NamedTuple):
    """Each pair is today, and the last `DAYS` days. A store's days are its own business days."""

    currency: Currency
    at_tables: tuple[Totals, Totals]
    at_till: tuple[Totals, Totals]


class StoreRow(NamedTuple):
    store: Store
    view: StoreView
    notes: list[str]
    sales: Sales | None
    headlines: dict[str, Headline]  # by surface


@dataclass(frozen=True)
class Dashboard:
    rows: dict[str, StoreRow]  # those that need a look come first
    regions: list[str]
    online: int
    incomplete: int  # stores whose latest sales may be missing
    sales: list[Sales]  # one for each currency
    problems: list[Problem]
    rollouts: list[Progress]
    evidence: Evidence
    _worded: dict[int, Together] = field(default_factory=dict)

    def verdicts(self, phrasebook: Phrasebook) -> Together:
        if id(phrasebook) not in self._worded:
            self._worded[id(phrasebook)] = self.evidence.worded(phrasebook)
        return self._worded[id(phrasebook)]


def build(office: Office) -> Dashboard:
    found = [problem for problem in problems.found(office) if problem.is_sure]
    of_stores = defaultdict(list)
    for problem in found:
        of_stores[problem.store].append(problem.title)
    with office.read() as tx:
        fleet, known = overview(tx, {}, with_verdicts=False), {s.id: s for s in stores.known(tx)}
        rows = [
            _row(
                tx,
                fleet,
                view,
                known.get(view.id) or Store(view.id, None, None),
                of_stores[view.id],
            )
            for view in fleet.stores
        ]
        closed = [store for store in known.values() if store.sharing is Sharing.CLOSED]
        sales = [*(row.sales for row in rows), *(_sales(tx, store) for store in closed)]
        evidence = verdicts.evidence(tx, list(known.values()))
    evidence.worded()  # which does the sums, so that no request has to
    return Dashboard(
        rows={row.view.id: row for row in sorted(rows, key=lambda row: not row.notes)},
        regions=sorted({store.region for store in known.values() if store.region}),
        online=sum(view.online for view in fleet.stores),
        incomplete=sum(s.sharing not in (Sharing.CURRENT, Sharing.CLOSED) for s in known.values()),
        sales=_added_up([*filter(None, sales)]),
        problems=found,
        rollouts=fleet.progress(_ROLLOUTS),
        evidence=evidence,
    )


def latest_days(tx: Tx, store: Store) -> tuple[date, list[DailySales]]:
    """The store's today, and those of its last days that have a sale."""
    today = store.settings.business_day(now()) if store.settings else now().date()
    days = takings.each_day(tx, store.id, today - timedelta(days=DAYS - 1), today)
    return today, [sales for _, sales in days]


def _row(tx: Tx, fleet: Overview, view: StoreView, store: Store, alerts: list[str]) -> StoreRow:
    headlines = {s: verdict.headline for s, verdict in verdicts.of_store(tx, store.id).items()}
    notes = [text[:1].upper() + text[1:] for text in (*alerts, *map(str, fleet.notes(view)))]
    return StoreRow(store, view, notes, _sales(tx, store), headlines)


def _sales(tx: Tx, store: Store) -> Sales | None:
    if not (currency := store.currency):
        return None
    today, days = latest_days(tx, store)

    def totals(kind: str) -> tuple[Totals, Totals]:
        each = [(currency, getattr(day, kind)) for day in days]
        todays = each[-1:] if days and days[-1].day == today else []
        return takings.total(currency, todays), takings.total(currency, each)

    return Sales(currency, totals("sessions"), totals("orders"))


def _added_up(each: list[Sales]) -> list[Sales]:
    found = []
    for code in sorted({sales.currency.code for sales in each}):
        own = [sales for sales in each if sales.currency.code == code]
        common = takings.finest(sales.currency for sales in own)
        tables, till = (
            [
                takings.total(common, ((s.currency, getattr(s, kind)[n]) for s in own))
                for n in (0, 1)
            ]
            for kind in ("at_tables", "at_till")
        )
        found.append(Sales(common, (tables[0], tables[1]), (till[0], till[1])))
    return found
