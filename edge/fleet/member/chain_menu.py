"""Putting head office's menu, rules and experiments into force at a store, now or on their day.

Each step is one transaction, so a kill leaves the old menu or the new one. None needs the broker.
"""

import dataclasses
from datetime import date
from functools import partial

from msgspec.structs import astuple, replace

from edge.core.errors import BadInput
from edge.db import Db, Tx, restaurant
from edge.experiments import service as experiments
from edge.experiments import sql as experiments_sql
from edge.experiments.model.arms import Experiment, are_alike
from edge.fleet.member.membership import ACCEPTED_MENU, COMING, AcceptedMenu, OwnEdition
from edge.importing.menu.replacing import replace_menu
from edge.menu.model import checks, later_allergens
from edge.menu.model.chain.following import Following, followed_rules, namesakes
from edge.menu.model.chain.terms import Held, Setting
from edge.menu.model.fields import with_new_ids
from edge.menu.model.menu import NO_MENU, Menu
from edge.menu.model.rules import MenuRules, passed_on
from edge.menu.service import Editor
from edge.menu.sql import chain, menu_files, menus, photos
from edge.menu.sql.chain import StoredHeld
from edge.menu.wording import rule_differences

WHO = "Head office"


def accept(
    tx: Tx,
    release: int,
    sha256: str,
    editions: list[OwnEdition],
    today: date,
    first_day: date | None,
) -> None:
    """`first_day` is that of the release's first entry. What was to come before it still does."""
    earlier = (e for e in COMING.get(tx) or () if first_day and (e.from_day or today) < first_day)
    before = ACCEPTED_MENU.get(tx) or AcceptedMenu(release, sha256)
    ACCEPTED_MENU.put(tx, replace(before, release=release, sha256=sha256))
    _advance(tx, (*earlier, *editions), today)
    for edition in COMING.get(tx) or ():  # so that a rollout learns of trouble today
        following, _ = _following(tx, edition)
        checks.require_valid(menus.current(tx), following.menu)


def start_what_is_due(db: Db, today: date) -> None:
    try:
        with db.write() as tx:
            _advance(tx, COMING.get(tx) or (), today)
    except BadInput as error:
        with db.write() as tx:
            if accepted := ACCEPTED_MENU.get(tx):
                ACCEPTED_MENU.put(tx, replace(accepted, failure=str(error)))


def _advance(tx: Tx, editions: tuple[OwnEdition, ...], today: date) -> None:
    if not (accepted := ACCEPTED_MENU.get(tx)):  # the store has just left the fleet
        return
    coming = tuple(e for e in editions if e.from_day and e.from_day > today)
    editor = Editor(tx, WHO, restaurant.corrected_now(tx))
    later = [edition.held.opened().menu for edition in coming]
    if due := editions[: len(editions) - len(coming)]:
        _apply(editor, accepted, due[-1])
        accepted = replace(accepted, edition=due[-1].sha256, experiments=due[-1].experiments)
    _bring_allergens_forward(editor, later)
    COMING.put(tx, coming)
    next_day = coming[0].from_day if coming else None
    ACCEPTED_MENU.put(tx, replace(accepted, next_day=next_day, failure=None))
    held = chain.held(tx)
    wanted = (held.menu if held else NO_MENU).photos.union(*(menu.photos for menu in later))
    chain.PHOTOS.put(tx, wanted)
    if wanted - photos.ids(tx):
        raise BadInput("menu_photo_missing", "one of its photos is missing")
    restaurant.setup_changed(tx)


def _bring_allergens_forward(editor: Editor, later: list[Menu]) -> None:
    """An allergen never waits for its day. It counts as head office's, which may drop it again."""

    def marked(menu: Menu) -> Menu:
        for coming in later:
            gained = later_allergens.of_items(menu, coming.items, set(menu.items))
            gained |= later_allergens.of_choices(menu, coming.items, coming.choices)
            menu = later_allergens.adding(
                menu, {id: a for id, a in gained.items() if menu.entries[id].allergens is not None}
            )
        return menu

    if (own := marked(editor.menu)).categories != editor.menu.categories:
        replace_menu(editor, own.categories, {}, "Took the allergens of a menu that is to come.")
    if later and (held := chain.held(editor.tx)):
        chain.HELD.put(editor.tx, StoredHeld.of(dataclasses.replace(held, menu=marked(held.menu))))


def _following(tx: Tx, edition: OwnEdition) -> tuple[Following, dict[str, str]]:
    """The first menu from head office replaces the dishes that menu files had brought."""
    own, new, held = menus.current(tx), edition.held.opened(), chain.held(tx)
    replaced: set[str] = set()
    if held is None:
        held = Held(NO_MENU, MenuRules(), new.open)
        usual = {id for id, item in own.items.items() if not item.last_day}
        replaced = {*menu_files.last_said_of(tx, usual), *edition.left_out}
    ids = namesakes(held.menu, own, new.menu)
    return Following(_with_new_ids(held, ids), with_new_ids(own, ids), new, replaced), ids


def _with_new_ids(held: Held, ids: dict[str, str]) -> Held:
    menu = with_new_ids(held.menu, ids)
    rules = passed_on(held.rules, held.menu, menu, ids, {})
    return Held(menu, rules, held.open, {ids.get(id, id): own for id, own in held.added.items()})


def _apply(editor: Editor, accepted: AcceptedMenu, edition: OwnEdition) -> None:
    tx, new = editor.tx, edition.held.opened()
    following, ids = _following(tx, edition)
    source = f"release {accepted.release}"
    chain.HELD.forget(tx)  # head office's own changes are not the store's to be refused
    pairs = list(zip(astuple(accepted.experiments), astuple(edition.experiments), strict=True))
    start = partial(_start, editor, Setting.EXPERIMENTS in new.open)
    # An experiment that goes by margin needs the new costs, and the old ones may be going.
    for old, sent in pairs:
        if sent and not sent.needs_costs:
            start(old, sent)
    if following.menu.categories != editor.menu.categories:
        what = f"Took the menu of {source}."
        replace_menu(editor, following.menu.categories, ids, what, keep_marks=True)
    for old, sent in pairs:
        if sent and sent.needs_costs:
            start(old, sent)
    in_force = partial(MenuRules.in_force, today=editor.today, settings=editor.settings)
    rules = followed_rules(following.held, before := menus.current_rules(tx), new, in_force)
    if rules != before:
        menus.put_rules(tx, rules)
        editor.log(f"Took the rules of {source}.", [*rule_differences(editor.menu, before, rules)])
    chain.HELD.put(tx, replace(edition.held, added=following.added))


def _start(editor: Editor, is_open: bool, old: Experiment | None, sent: Experiment) -> None:
    """Settings that run already start nothing, so an arm that was stopped for harm stays so."""
    running = experiments_sql.current_period(editor.tx, type(sent)).experiment
    is_stores_own = is_open and old is not None and not are_alike(running, old)
    if not (is_stores_own or are_alike(running, sent)):
        experiments.start(editor.tx, WHO, sent.settled(), editor.now)
