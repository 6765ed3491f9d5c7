"""What a restore keeps of the live database: whatever it would be unsafe or unfair to take back."""

from collections.abc import Iterator

from msgspec.structs import replace

from edge.core.settings import now
from edge.core.wording import counted
from edge.db import Db, Tx, editions, item_ids, restaurant
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, Experiment, MenuExperiment, Period
from edge.fleet.member import joining
from edge.fleet.member.membership import MEMBERSHIP, TRUST
from edge.fleet.trust import Trust
from edge.menu.model import later_allergens
from edge.menu.sql import menus, photos
from edge.sales.sql import outbox
from edge.system.backup.carrying import access, allergens, orders
from edge.system.backup.carrying.history import History


class Carrier:
    def __init__(self, backup: Db) -> None:
        """It notes the backup as it was taken."""
        with backup.read() as tx:
            self._menu, self._tokens = menus.current(tx), access.tokens(tx)
            self._menu_period = experiments_sql.current_period(tx, MenuExperiment)
            self._board_period = experiments_sql.current_period(tx, BoardExperiment)
        self._backup, self._history = backup, History()
        self._orders, self._imports = 0, list[str]()
        self._orders_seen: object = None

    def run(self, live: Tx) -> None:
        """The long part, during which uploads go on."""
        with self._backup.write() as tx:
            self._history.run(live, tx)
        if (progress := _progress_of_orders(live)) != self._orders_seen:
            self._carry_uploads(live)
            later = orders.carry_imports(live, self._backup, self._history.ids.items)
            self._imports += later
            if orders.carry_decisions(live, self._backup) or later:
                self._carry_uploads(live)  # for a manager's corrections to what has just come
            self._orders_seen = progress

    def finish(self, live: Tx) -> list[str]:
        """Once nothing can be written to the live database. Gives what was kept, in phrases."""
        self.run(live)
        with self._backup.write() as tx:
            return self._keep_the_rest(live, tx)

    def _carry_uploads(self, live: Tx) -> None:
        with self._backup.write() as tx:
            self._orders += orders.carry_uploads(live, tx, self._history.ids.devices)
            self._give_former_ids(tx)  # or no file's order would match these

    def _give_former_ids(self, tx: Tx) -> None:
        if former_ids := self._history.ids.items:
            item_ids.carry_over(tx, former_ids)

    def _keep_the_rest(self, live: Tx, tx: Tx) -> list[str]:
        self._history.finish(live, tx)
        _keep_fleet(live, tx)
        _resume(tx, self._menu_period)
        _resume(tx, self._board_period)
        restaurant.set_to_review(tx, restaurant.to_review(live))
        restaurant.set_clock_behind(tx, restaurant.clock_behind(live))
        if moment := restaurant.backed_up_at(live):
            restaurant.set_backed_up_at(tx, moment)
        access_changes = access.carry(live, tx, self._tokens)
        gained = self._keep_allergens(live, tx)
        self._give_former_ids(tx)
        return [*self._sales(), *access_changes, *gained]

    def _sales(self) -> Iterator[str]:
        for count, word in ((len(self._history.sessions), "session"), (self._orders, "order")):
            if count:
                yield f"{counted(count, word)} uploaded or corrected"
        yield from self._imports

    def _keep_allergens(self, live: Tx, tx: Tx) -> list[str]:
        retired = menus.last_listings(live)
        menu = allergens.with_those_of(self._menu, menus.current(live), retired)
        choices = later_allergens.of_choices(menu, retired, menus.last_choices(live))
        menu = later_allergens.adding(menu, choices)
        if menu.categories != menus.current(tx).categories:
            menus.publish(tx, menu.categories)
            photos.forget_unused(tx)
        gains = allergens.gains(self._menu, menu) | {id: sorted(choices[id]) for id in choices}
        return [
            f"{', '.join(gains[id])} in {later_allergens.name_of(menu, id)}".replace("_", " ")
            for id in gains
        ]


def _resume(tx: Tx, period: Period[Experiment]) -> None:
    """Later periods came along with their sales. An arm that did harm stays stopped."""
    kind = type(period.experiment)
    if experiments_sql.current_period(tx, kind).experiment != period.experiment:
        experiments_sql.start(tx, period.experiment)
        for arm, stop in experiments_sql.period_by_id(tx, period.id).stops.items():
            experiments_sql.stop(
                tx, experiments_sql.current_period(tx, kind).id, arm, stop._replace(at=now())
            )


def _progress_of_orders(tx: Tx) -> object:
    serials = tx.execute("SELECT name, seq FROM sqlite_sequence WHERE name LIKE 'order%'")
    return editions.version(tx), dict(serials.fetchall())


def _keep_fleet(live: Tx, tx: Tx) -> None:
    """Its broker, the keys that it trusts, and its consent to sharing are as they were just now."""
    member, before = MEMBERSHIP.get(live), MEMBERSHIP.get(tx)
    if member is None:
        joining.forget_fleet(tx)
        return
    MEMBERSHIP.put(tx, replace(member, is_ousted=False))
    restaurant.set_names(tx, restaurant.settings(live).store, restaurant.settings(tx).region)
    # The floors go with the backup's model and menu, so that the latest releases are taken again.
    trust, then = (TRUST.get(side) or Trust() for side in (live, tx))
    TRUST.put(tx, trust.at_most(then.floor, then.menu_floor))
    if not outbox.is_open(live):
        outbox.pause(tx)
    elif not (outbox.is_open(tx) and before and before.store == member.store):
        outbox.open_with_history(tx, member.store)
