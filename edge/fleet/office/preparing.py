"""A change of menu is prepared with no key, and waits for the one command that signs it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from edge.core.errors import BadInput, NotFound, Outdated
from edge.db import Db, Tx, restaurant
from edge.db.changes import Detail
from edge.db.notes import Note
from edge.experiments.service import described
from edge.fleet.manifests import digest
from edge.fleet.menu_parts import LATER_MENUS, Edition, Entry, Schedule, pack
from edge.fleet.office import collected, drafting, menu_store, releases, rollout
from edge.fleet.office.database import Office
from edge.fleet.office.drafting import Place
from edge.fleet.office.rollout import Release
from edge.fleet.topics import EVERY_STORE
from edge.fleet.tracks import Track
from edge.menu import wording
from edge.menu.model import later_allergens
from edge.menu.model.chain.terms import Variation, varied
from edge.menu.model.menu import Menu


class MenuPlan(Struct, frozen=True):
    """No `stores` means all. `first` is those that try it first, or a percentage of them."""

    stores: frozenset[str] = frozenset()
    from_day: date | None = None
    first: frozenset[str] | float = frozenset()
    soak_s: int = 0


class Prepared(Struct, frozen=True):
    """`after` is the latest menu release at the time."""

    plan: MenuPlan
    schedule: str
    after: int
    who: str
    at: datetime

    @property
    def code(self) -> str:
        """Whoever signs types it, and so signs nothing but what they have seen."""
        return digest(pack((self.plan, self.schedule, self.after)))[:12]


class Effect(NamedTuple):
    """On the stores that have the same release now. `details` is None if they have none."""

    stores: list[str]
    details: list[Detail] | None


PREPARED = Note("prepared", Prepared, "notes")


def prepare(office: Office, db: Db, plan: MenuPlan, who: str) -> Prepared:
    """It takes the place of any other that is waiting."""
    with db.read() as draft, office.write() as tx:
        at = restaurant.corrected_now(draft)
        today = restaurant.settings(draft).business_day(at)
        if plan.from_day and plan.from_day < today:
            raise BadInput(
                "day_has_passed",
                "{day} has passed; today is {today}",
                day=plan.from_day,
                today=today,
            )
        rollout.require_first_among(plan.first, plan.stores, _able(tx))
        entry = Entry(plan.from_day, menu_store.put(tx, pack(drafting.edition(draft, tx))))
        if len(earlier := _meanwhile(tx, plan, today)) > LATER_MENUS:
            raise BadInput(
                "too_many_later_menus", "at most {n} menus can wait for their day", n=LATER_MENUS
            )
        schedule = menu_store.put_schedule(tx, Schedule((*earlier, entry)))
        prepared = Prepared(plan, schedule.sha256, _latest(tx), who, at)
        PREPARED.put(tx, prepared)
        prune(tx)
    return prepared


def discard(tx: Tx) -> None:
    PREPARED.forget(tx)
    prune(tx)


def prune(tx: Tx) -> None:
    waiting = [prepared.schedule] if (prepared := PREPARED.get(tx)) else []
    menu_store.keep_only(tx, [*waiting, *(r.sha256 for r in releases.of(tx, Track.MENU))])


def with_code(tx: Tx, code: str) -> Prepared:
    if not (prepared := PREPARED.get(tx)):
        raise NotFound("nothing_prepared", "no change is waiting to be signed")
    if code.strip().lower() != prepared.code:
        raise NotFound("wrong_change_code", "the change that is waiting has another code")
    if is_outdated(tx, prepared):
        raise Outdated("change_outdated", "another menu has been sent since; prepare it again")
    return prepared


def is_outdated(tx: Tx, prepared: Prepared) -> bool:
    return prepared.after != _latest(tx)


def is_edited_since(tx: Tx, draft: Tx, prepared: Prepared) -> bool:
    try:
        return digest(pack(drafting.edition(draft, None))) != _own_edition(tx, prepared)
    except BadInput:
        return True


def effects(tx: Tx, prepared: Prepared, today: date) -> list[Effect]:
    """Against the menu of the day on which it starts, so what it would bring forward shows too."""
    new = menu_store.read(tx, _own_edition(tx, prepared), Edition)
    found = []
    for release, stores in _by_release(tx, prepared.plan).items():
        day, details = prepared.plan.from_day or today, None
        due = [e for e in _entries(tx, release, day) if e.is_due(day)] if release else []
        if due:
            old = menu_store.read(tx, due[0].edition.sha256, Edition)
            details = list(_differences(tx, old, new))
        found.append(Effect([store for store in stores if store], details))
    return found


def unpriced(tx: Tx, prepared: Prepared) -> dict[str, list[str]]:
    """For each store in another currency, the dishes that it will lack for want of a price."""
    edition, found = menu_store.read(tx, _own_edition(tx, prepared), Edition), {}
    abroad = {
        store: profile
        for store, profile in collected.announced(tx).items()
        if profile.money != edition.currency and store in (prepared.plan.stores or [store])
    }
    if not abroad:
        return {}
    menu = _menu_of(tx, edition)
    for store, profile in abroad.items():
        parts = edition.variations_for(store, profile.region)
        own = [menu_store.read(tx, part.sha256, Variation) for part in parts]
        priced = varied(menu, edition.currency, profile.money, own)
        meant = set(priced.items).union(*(variation.left_out for variation in own))
        found[store] = [item.name for id, item in menu.items.items() if id not in meant]
    return {store: names for store, names in sorted(found.items()) if names}


def called_off(tx: Tx, prepared: Prepared, today: date) -> list[date]:
    """The days of the waiting menus whose place it takes."""
    wanted = filter(None, _by_release(tx, prepared.plan))
    days = {e.from_day for release in wanted for e in _entries(tx, release, today) if e.from_day}
    return sorted(day for day in days if day > today and day >= (prepared.plan.from_day or day))


def _own_edition(tx: Tx, prepared: Prepared) -> str:
    return menu_store.read(tx, prepared.schedule, Schedule).entries[-1].edition.sha256


def _menu_of(tx: Tx, edition: Edition) -> Menu:
    return edition.menu(menu_store.part(tx, edition.dishes.sha256))


def _able(tx: Tx) -> set[str]:
    return {id for id, member in collected.members(tx).items() if member.takes(Track.MENU)}


def _latest(tx: Tx) -> int:
    return max((release.number for release in releases.of(tx, Track.MENU)), default=0)


def _by_release(tx: Tx, plan: MenuPlan) -> dict[Release | None, list[str]]:
    current, found = releases.current(tx, Track.MENU), defaultdict(list)
    for store in sorted(plan.stores or _able(tx)) or [EVERY_STORE]:
        found[rollout.wanted_by(store, current)].append(store)
    return found


def _entries(tx: Tx, release: Release, day: date) -> tuple[Entry, ...]:
    return menu_store.read(tx, release.sha256, Schedule).from_today(day)


def _meanwhile(tx: Tx, plan: MenuPlan, today: date) -> list[Entry]:
    """What its stores are to run until its day, if that is the same for all of them."""
    release, *others = _by_release(tx, plan)
    if not (plan.from_day and release) or others:
        return []
    # From yesterday, which in another time zone may be today.
    entries = _entries(tx, release, today - timedelta(days=1))
    return [entry for entry in entries if not entry.from_day or entry.from_day < plan.from_day]


def _differences(tx: Tx, old: Edition, new: Edition) -> Iterator[Detail]:
    earlier, menu = _menu_of(tx, old), _menu_of(tx, new)
    yield from wording.differences(earlier, menu, new.currency)
    yield from wording.rule_differences(menu, old.rules, new.rules)
    for before, after in zip(astuple(old.experiments), astuple(new.experiments), strict=True):
        if after and after != before:
            was = described(before) if before else "each store's own"
            yield Detail(f"The {after.surface} experiment", "settings", was, described(after))
    yield from drafting.opening_differences(old.open, new.open)
    had, has = _variations(old), _variations(new)
    for place in (place for place in sorted(had | has) if had.get(place) != has.get(place)):
        sides = [
            menu_store.read(tx, s[place], Variation) if place in s else Variation()
            for s in (had, has)
        ]
        for id in menu.entries:
            was, now = (drafting.worded(side, id, new.currency) for side in sides)
            if was != now:
                yield Detail(f"{later_allergens.name_of(menu, id)}, in {place}", "price", was, now)


def _variations(edition: Edition) -> dict[Place, str]:
    regions = {Place("region", name): part.sha256 for name, part in edition.regions.items()}
    return regions | {Place("store", name): part.sha256 for name, part in edition.stores.items()}
