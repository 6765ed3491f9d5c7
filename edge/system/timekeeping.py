"""Keeps what is stored true when the clock jumps."""

from datetime import timedelta

from edge.bills import settling
from edge.bills.sql import versions
from edge.core import clock
from edge.core.clock_votes import TOLERANCE
from edge.core.settings import is_plausible
from edge.db import Db, restaurant
from edge.menu.snapshot import MenuConfig
from edge.menu.sql import menus
from edge.runtime.snapshots import ConfigSnapshot


class Timekeeper:
    def __init__(self, db: Db, config: ConfigSnapshot[MenuConfig]) -> None:
        self._db, self._config, self._clock = db, config, config.current.clock
        with db.read() as tx:
            self._behind = restaurant.clock_behind(tx)
            self._floor_at_start = versions.latest(tx)
        self._clock.resume(self._behind)
        self._was_sure = self._clock.is_sure

    def run(self) -> None:
        can_save = not self._db.is_read_only
        if jump := self._clock.jump():
            if can_save:
                self._follow(jump)
            self._clock.settle(jump)
        self._was_sure = self._clock.is_sure
        if can_save:
            self._note(self._clock.behind)

    @property
    def problem(self) -> str | None:
        if not is_plausible(self._clock.now()):
            return "the clock has lost the time, and no device has stated it"
        if behind := self._clock.behind:
            direction = "behind" if behind > timedelta() else "ahead"
            return f"the clock is {direction}, so the time that the devices state is used"
        return None

    def _note(self, behind: timedelta) -> None:
        if behind < timedelta():
            self._pull_back_menus(behind)
        if abs(behind - self._behind) > TOLERANCE:
            with self._config.change() as tx:
                restaurant.set_clock_behind(tx, behind)
            self._behind = behind

    def _pull_back_menus(self, by: timedelta) -> None:
        """A menu is dated by the Pi's own clock."""
        with self._db.read() as tx:
            if not menus.has_any_after(tx, self._clock.now()):
                return
        with self._config.change() as tx:
            menus.pull_back(tx, self._clock.now(), by)

    def _follow(self, jump: clock.Jump) -> None:
        """A dish just sold out must not come back, nor a party just seated count as gone."""
        rules = self._config.current.stored_rules
        is_corrected = self._clock.was_put_right or self._behind or not is_plausible(jump.end)
        was_wrong = is_corrected and not self._was_sure
        if was_wrong and jump.by < timedelta():
            self._pull_back_menus(jump.by)
        if was_wrong or rules.after_clock_jump(*jump) != rules:
            with self._config.change() as tx:
                menus.put_rules(tx, menus.current_rules(tx).after_clock_jump(*jump))
                if was_wrong:
                    settling.move_times(tx, self._floor_at_start, *jump)
