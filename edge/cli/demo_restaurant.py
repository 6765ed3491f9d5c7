"""The demo's invented restaurant, and its simulated guests."""

import os
import sys
import time
import webbrowser
from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import count
from pathlib import Path

from edge import sample
from edge.access import accounts
from edge.access import sql as access_sql
from edge.access.model import OWNER, Login, Role, new_token
from edge.boards import editing as board_editing
from edge.core.settings import Settings, now
from edge.db import Db, Tx
from edge.importing import insights
from edge.importing.menu.service import import_menu
from edge.menu import editing
from edge.menu.model.edits import dishes
from edge.menu.model.rules import Until
from edge.menu.service import Editor
from edge.reviews import model as reviews_model
from edge.reviews import service as reviews_service
from edge.suggesting import installing
from edge.suggesting.model.bundle import Bundle
from edge.system import first_run
from edge.system.first_run import DemoLinks
from firmware_sim.service import Service
from firmware_sim.worlds.drivers.casual import Drivers

DAYS_BEHIND = 13
_SPECIALS_DAYS_LEFT = 2
_QUOTES = 4
_PROMOTED = sample.SPECIAL, "vanilla-shake"
_TABLES = [f"Table {number}" for number in range(1, 13)]
_DEVICES = dict.fromkeys([*_TABLES, "Your table"], Role.TABLET) | {
    "Drive-thru till": Role.BOARD,
    "Drive-thru board": Role.BOARD,
    "Waiter": Role.MANAGER,
}


def open_restaurant(folder: Path) -> tuple[dict[str, str], DemoLinks]:
    settings = Settings.new(sample.CURRENCY, sample.TIMEZONE, name=sample.NAME)
    first_run.create(folder, settings, opened_at=now() - timedelta(days=DAYS_BEHIND))
    with Db(folder) as db:
        import_menu(db, sample.MENU, who="demo")
        installing.install(db, Bundle.read(sample.BUNDLE))
        with db.write() as tx:
            tokens = {
                name: access_sql.pair_device(tx, name, role) for name, role in _DEVICES.items()
            }
            sign_in = owners_sign_in(tx)
            (editor := Editor(tx, "demo", now())).sell_out("Mushy Peas", Until.NEXT_DAY)
            last_day = settings.business_day(now()) + timedelta(days=_SPECIALS_DAYS_LEFT)
            editing.save(editor, dishes.change(editor.menu, sample.SPECIAL, last_day=last_day))
            _load_reviews(editor)
            board_editing.save(editor, board_editing.BoardEdit(promoted=_PROMOTED))
    screens = {
        "Tablet": f"/tablet#token={tokens['Your table']}",
        "Board": f"/board?lane=1#token={tokens['Drive-thru board']}",
    }
    (links := DemoLinks(sign_in, screens)).write(folder)
    return tokens, links


def _load_reviews(editor: Editor) -> None:
    """As a manager would, it approves the praise for a few much-loved dishes."""
    insights.load(editor, reviews_model.decode(sample.INSIGHTS.read_bytes()))
    opinions = reviews_service.opinions(editor.tx)
    loved = sorted(opinions, key=lambda opinion: opinion.complaining - opinion.said.mentions)
    for said, item in loved[:_QUOTES]:
        if item and said.praise:
            reviews_service.approve(editor, item.id, said.praise[0].id)


def owners_sign_in(tx: Tx) -> str:
    """Nobody knows the password, so the demo's link is the only way in."""
    access_sql.put_login(tx, Login(OWNER, Role.MANAGER), accounts.hash_password(new_token()))
    return accounts.signed_in(tx, OWNER, now())


def guests_of(url: str, tokens: Mapping[str, str]) -> Service:
    tables, till = [tokens[name] for name in _TABLES], tokens["Drive-thru till"]
    return Service(url, tables, till, tokens["Waiter"], Drivers(**sample.tastes()))


def play_live(services: Sequence[Service], until: float) -> None:
    for second in count():
        if time.monotonic() >= until:
            return
        for service in services:
            service.play_second(second)
        time.sleep(max(0, min(1, until - time.monotonic())))


def open_in_browser(url: str) -> None:
    """With no display, Python would take over the terminal with a text browser."""
    if sys.stdout.isatty() and os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        webbrowser.open(url)
