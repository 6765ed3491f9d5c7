"""What a restore keeps of the live database: whatever it would be unsafe or unfair to take back."""

from collections.abc import Iterator

from msgspec.structs import replace
from sqlite_utils import Database

from edge.core.wording import counted, short_list
from edge.db import editions, item_ids, restaurant
from edge.db.database import Db
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import BoardExperiment, Experiment, MenuExperiment, Period
from edge.fleet.member import joining
from edge.fleet.member.membership import MEMBERSHIP
from edge.fleet.member.updater import TRUST
from edge.fleet.trust import Trust
from edge.menu.sql import menus, photos
from edge.sales.sql import outbox
from edge.system import to_review
from edge.system.backup.carrying import access, allergens, rebooking
from edge.system.backup.carrying.history import History
from edge.system.backup.carrying.uploads import carry_uploads


class Carrier:
    def __init__(self, backup: Db) -> None:
        """It notes the backup as it was taken."""
        with backup.read() as db:
            self._menu, self._tokens = menus.current(db), access.tokens(db)
            self._menu_period = experiments_sql.current_period(db, MenuExperiment)
            self._board_period = experiments_sql.current_period(db, BoardExperiment)
        self._backup, self._history = backup, History()
        self._orders, self._imports = 0, list[str]()
        self._orders_seen: object = None

    def catch_up(self, live: Database) -> None:
        """The long part, during which uploads go on."""
        with self._backup.write() as db:
            self._history.catch_up(live, db)
        if (progress := _progress_of_orders(live)) != self._orders_seen:
            self._carry_uploads(live)
            later = rebooking.carry_imports(live, self._backup, self._history.ids.items)
            self._imports += later
            if rebooking.carry_decisions(live, self._backup) or later:
                self._carry_uploads(live)  # for a manager's corrections to what has just come
            self._orders_seen = progress

    def finish(self, live: Database) -> list[str]:
        """Once nothing can be written to the live database. Gives what was kept, in phrases."""
        self.catch_up(live)
        with self._backup.write() as db:
            return self._keep_the_rest(live, db)

    def _carry_uploads(self, live: Database) -> None:
        with self._backup.write() as db:
            self._orders += carry_uploads(live, db, self._history.ids.devices)
            self._give_former_ids(db)  # or no file's order would match these

    def _give_former_ids(self, db: Database) -> None:
        if former_ids := self._history.ids.items:
            item_ids.carry_over(db, former_ids)

    def _keep_the_rest(self, live: Database, db: Database) -> list[str]:
        self._history.finish(live, db)
        _keep_fleet(live, db)
        _resume(db, self._menu_period)
        _resume(db, self._board_period)
        to_review.put(db, to_review.pending(live))
        restaurant.set_clock_behind(db, restaurant.clock_behind(live))
        if moment := restaurant.backed_up_at(live):
            restaurant.set_backed_up_at(db, moment)
        who = access.carry(live, db, self._tokens)
        gained = self._keep_allergens(live, db)
        self._give_former_ids(db)
        return [*self._sales(), *_of_access(who), *gained]

    def _sales(self) -> Iterator[str]:
        for count, word in ((len(self._history.sessions), "session"), (self._orders, "order")):
            if count:
                yield f"{counted(count, word)} uploaded or corrected"
        yield from self._imports

    def _keep_allergens(self, live: Database, db: Database) -> list[str]:
        menu = allergens.with_those_of(self._menu, menus.current(live), menus.last_listings(live))
        if menu.categories != menus.current(db).categories:
            menus.publish(db, menu.categories)
            photos.forget_unused(db)
        gains = allergens.gains(self._menu, menu)
        return [
            f"{', '.join(gains[id])} in {menu.items[id].name}".replace("_", " ") for id in gains
        ]


def _resume(db: Database, period: Period[Experiment]) -> None:
    """Later periods came along with their sales. An arm that did harm stays stopped."""
    kind = type(period.experiment)
    if experiments_sql.current_period(db, kind).experiment != period.experiment:
        experiments_sql.start(db, period.experiment)
        for arm, stop in experiments_sql.period_by_id(db, period.id).stops.items():
            experiments_sql.stop(db, experiments_sql.current_period(db, kind).id, arm, stop.reason)


def _progress_of_orders(db: Database) -> object:
    serials = db.execute("SELECT name, seq FROM sqlite_sequence WHERE name LIKE 'order%'")
    return editions.version(db), dict(serials.fetchall())


def _of_access(who: access.Access) -> Iterator[str]:
    for names, what in (
        (who.revoked, "the revocation of"),
        (who.paired, "the pairing of"),
        (who.removed, "the removal of the login"),
        (who.new_passwords, "the new password of"),
    ):
        if names:
            yield f"{what} {short_list(names)}"


def _keep_fleet(live: Database, db: Database) -> None:
    """Its broker, the keys that it trusts, and its consent to sharing are as they were just now."""
    member, before = MEMBERSHIP.get(live), MEMBERSHIP.get(db)
    if member is None:
        joining.forget_fleet(db)
        return
    MEMBERSHIP.put(db, replace(member, is_ousted=False))
    restaurant.set_names(db, restaurant.settings(live).store, restaurant.settings(db).region)
    # The floor goes with the backup's model, so that the latest release is installed again.
    trust = TRUST.get(live) or Trust()
    TRUST.put(db, replace(trust, floor=min(trust.floor, (TRUST.get(db) or Trust()).floor)))
    if not outbox.is_open(live):
        outbox.pause(db)
    elif not (outbox.is_open(db) and before and before.store == member.store):
        outbox.open_with_history(db, member.store)
