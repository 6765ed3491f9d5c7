"""One round of a link: the menu, the sold-out marks, and the orders that have changed."""

import threading
from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec import structs

from edge.core.errors import BadInput
from edge.core.settings import now
from edge.core.wording import Notice, counted, notice, short_list
from edge.db import Db, editions, restaurant
from edge.importing.links import connecting, following, marking, storing
from edge.importing.links.booking import Booker
from edge.importing.links.model import Connection, LinkRefused, NotUnderstood, Page
from edge.importing.links.storing import Progress

# An order that was taken offline comes up to 72 hours late, and may not say that it is new.
LOOK_BACK, _OVERLAP = timedelta(days=4), timedelta(minutes=15)
_SAVE_EVERY = timedelta(hours=1)
_MOST_UNREADABLE = 100


class Synced(NamedTuple):
    outcomes: Counter[str]
    menu_change: str | None
    problems: list[Notice]  # that did not stop the orders


class Link:
    """It keeps the till's token and its menu from round to round."""

    def __init__(self, db: Db, connection: Connection, stopping: threading.Event) -> None:
        with db.read() as tx:
            self._settings = restaurant.settings(tx)
        self._db, self.connection = db, connection
        self._till = connecting.till_of(connection, self._settings.currency, stopping)
        self.reading_day: datetime | None = None

    def close(self) -> None:
        self._till.close()

    def sync(self, is_thorough: bool, wait_s: float = 0) -> Synced:
        """A thorough round reads the whole menu, and the last few days again."""
        with connecting.exclusively(self._db, wait_s):
            if storing.connection(self._db.folder) != self.connection:  # while this one waited
                return Synced(Counter(), None, [])
            change, problems = self._follow_menu(is_thorough)
            outcomes, unreadable = self._take_sales(is_thorough)
        return Synced(outcomes, change, [*problems, *_about(unreadable)])

    def _follow_menu(self, afresh: bool) -> tuple[str | None, list[Notice]]:
        """First, so that the orders find their dishes. Its faults must not keep them out."""
        db, change, problems = self._db, None, []
        try:
            change = following.follow_menu(db, self.connection, self._till.dishes(afresh))
        except (BadInput, LinkRefused, NotUnderstood) as error:
            problems.append(_left_out("menu", error.notice))
        try:
            marking.follow_marks(db, self.connection, self._till.sold_out())
        except (LinkRefused, NotUnderstood) as error:
            problems.append(_left_out("sold-out marks", error.notice))
        return change, problems

    def _take_sales(self, is_thorough: bool) -> tuple[Counter[str], tuple[str, ...]]:
        with self._db.read() as tx:
            progress = storing.progress(tx, self.connection)
            items = storing.followed(tx, self.connection).items
        since = self._settings.start_of(self.connection.since)
        if progress.reached:
            since = max(since, progress.reached - (LOOK_BACK if is_thorough else _OVERLAP))
        booker = Booker(self._db, self.connection, items)
        try:
            for page in self._till.sales(since):
                booker.book(page.sales)
                self.reading_day = page.sales[-1].at if page.sales else self.reading_day
                progress = self._save(progress, _after(progress, page))
        finally:
            self.reading_day = None
        if booker.has_added_old:  # the learners take new rows for the newest orders
            with self._db.write(background=True) as tx:
                editions.touch(tx)
        if not progress.synced_at or abs(now() - progress.synced_at) > _SAVE_EVERY:
            self._save(progress, structs.replace(progress, synced_at=now()))
        return booker.outcomes, progress.unreadable

    def _save(self, before: Progress, after: Progress) -> Progress:
        if after != before:
            with self._db.write(background=True) as tx:
                storing.PROGRESS.put(tx, after)
        return after


def _after(progress: Progress, page: Page) -> Progress:
    """One order that is dated in the future must not make the link pass over the rest."""
    times = filter(None, (progress.reached, page.reached and min(page.reached, now())))
    still = (id for id in (*progress.unreadable, *page.unreadable) if id not in page.read)
    unreadable = tuple(dict.fromkeys(still))[-_MOST_UNREADABLE:]
    return structs.replace(progress, reached=max(times, default=None), unreadable=unreadable)


def _left_out(part: str, why: Notice) -> Notice:
    return notice("till_part_left_out", "Its {part} could not be taken: {why}.", part=part, why=why)


def _about(unreadable: tuple[str, ...]) -> list[Notice]:
    left_out = notice(
        "till_orders_unreadable",
        "In no total, as they were not understood: {n}, with the till's ids {ids}.",
        n=counted(len(unreadable), "order"),
        ids=short_list(list(unreadable), most=3),
    )
    return [left_out] if unreadable else []
