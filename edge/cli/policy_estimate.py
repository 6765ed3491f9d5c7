"""`maitre evaluate --policy`."""

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from edge.cli import printing
from edge.core.money import Currency
from edge.db import Db
from edge.experiments.model.arms import BoardArm, RankBy
from edge.experiments.model.intervals import Range
from edge.menu.model.menu import Menu
from edge.suggesting.evaluating import Log, Policy
from edge.suggesting.installing import active_model
from edge.suggesting.model.inference import Model
from edge.suggesting.model.off_policy.estimate import Estimate

ARMS = [arm.value for arm in (BoardArm.POPULAR, BoardArm.COUNTS, BoardArm.MODEL)]


def run(
    folder: Path,
    arm: BoardArm,
    load: Callable[[Menu], Model] | None,
    rank_by: str | None,
    variety: bool,
    first: datetime | None,
    last: datetime | None,
) -> tuple[Estimate, Iterator[str]]:
    """With no bundle to `load`, the `model` arm has the active one."""
    with Db(folder) as db:
        log, model = Log.read(db, first and first.date(), last and last.date()), None
        if arm is BoardArm.MODEL:
            model = load(log.past.menu) if load else active_model(db)
    policy = Policy(arm, RankBy(rank_by or RankBy.LIKELIHOOD), variety, model)
    found = log.estimate(policy)
    return found, _lines(found, policy, log.rules.settings.currency)


def _lines(found: Estimate, policy: Policy, currency: Currency) -> Iterator[str]:
    def money(figure: Range) -> str:
        return format(figure.times(10**-currency.decimals), f"+z.{currency.decimals}f")

    support = found.support
    yield f"From {found.cars:,} cars of `uplift` and {found.control_cars:,} of `none`."
    if policy.model:
        yield f"They all came after the orders that model {policy.model.id} was trained on."
    elif policy.arm is BoardArm.MODEL:
        yield "No model is installed, so `model` goes by the memory of past baskets."
    yield (
        f"Of the policy's {support.picks:,} picks, {support.shared:,} were shown anyway. "
        f"Exploration showed {support.explored:,} more, "
        f"an effective sample of {support.effective:,}.\n"
    )
    rows = {
        f"`{policy.arm}`, by {policy.rank_by}": found.policy,
        "`uplift`, as it ran": found.logged,
        "The difference": found.difference,
        "`uplift`, by whole orders": found.logged_by_whole_orders,
    }
    heading = f"{currency.code} a car beyond `none` (95% interval)"
    yield from printing.lined_up(("Policy", heading), [(n, money(r)) for n, r in rows.items()])
    yield (
        "\nAll but the last row assume that offers act one by one, on the next item added, "
        "and that what follows depends only on the roles in the basket."
    )
    if found.is_doubtful:
        yield "The two figures for `uplift` disagree, so do not rely on those assumptions here."
