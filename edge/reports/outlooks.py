"""In a period's first days, forecasts go by the trade before it."""

from dataclasses import replace

from edge.core.settings import Settings
from edge.db import Tx
from edge.experiments.model.forecast import Basis, Outlook
from edge.experiments.model.outcomes import Outcomes
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import Trial
from edge.reports.sql import lines, outcomes
from edge.sales.sql.sales import Kind

# The most days that each is worth. The till's orders may be many more than the tables or cars.
_WORTH_DAYS = {Basis.EARLIER: 7, Basis.ORDERS: 4, Basis.UNDATED_ORDERS: 0}


def from_the_past(tx: Tx, trial: Trial, settings: Settings) -> Outlook | None:
    """None where the period's own records are as good a guide."""
    best, days = None, trial.days if trial.outlook else -1
    for basis, most_days in _WORTH_DAYS.items():
        if days >= most_days:
            break
        past = outcomes.latest(tx, trial.period, basis, settings)
        worth = min(len(past.trade.daily_counts), most_days)
        is_better = worth > days and len(past) > trial.count
        if is_better and (outlook := _outlook(tx, trial, basis, past)):
            best, days = outlook, worth
    return best


def _outlook(tx: Tx, trial: Trial, basis: Basis, past: Outcomes) -> Outlook | None:
    experiment, picks = trial.period.experiment, None
    if experiment.has_mix:
        kind: Kind = "session" if basis is Basis.EARLIER else "order"
        picks = lines.picks(tx, kind, past, trial.money)
        if experiment.target is Target.MARGIN:  # no order has one, nor a session from before costs
            margins = picks.totals(picks.worth, len(past))
            past = replace(past, values=past.values | {Target.MARGIN: margins})
    values = past.adjusted(experiment.target, with_tails=True)
    return Outlook.of(basis, values, past.trade.a_day, picks)
