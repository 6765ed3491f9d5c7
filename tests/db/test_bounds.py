"""Every table has a stated bound, or grows only with sales."""

import re
from datetime import date, timedelta

from edge.core.settings import Daypart
from edge.impressions.sql import pruning
from edge.sequencing import sql as sequencing_sql
from edge.sequencing.model.choice.policy import Brief
from edge.sequencing.sql import CurrentRanking
from edge.weather import sql as weather_sql
from edge.weather.model import Reading
from tests.support import ROOT, eventually, session


def test_every_table_is_listed_with_its_bound(office):
    page = (ROOT / "docs/owner/upkeep.md").read_text()
    section = page.partition("## What grows")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\|(.*?)\|", section, re.M))
    sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '*sqlite_*'"
    assert {name for (name,) in office.rows(sql)} - set(re.findall("`(.*?)`", first_cells)) == set()


def test_only_the_latest_weather_is_kept(office, monkeypatch):
    monkeypatch.setattr(weather_sql, "KEPT", 3)
    days = [date(2026, 1, 1) + timedelta(days=n) for n in range(6)]
    for some in (days[2::-1] + days[4:5], days[5:]):
        with office.db.write() as tx:
            weather_sql.put(tx, dict.fromkeys(some, Reading(None, 5.0)))
    assert office.rows("SELECT at FROM weather") == [(f"2026-01-0{n}",) for n in (3, 5, 6)]


def test_trying_many_move_limits_keeps_only_the_latest_standing_orders(stocked, monkeypatch):
    monkeypatch.setattr(sequencing_sql, "KEPT", 2)
    menu = stocked.menu()
    with stocked.db.write() as tx:
        for limit in (1, 2, 3, 1, 4):
            brief = Brief("tab_value", "raise", next(iter(Daypart)), limit)
            sequencing_sql.save_ranking(tx, brief, CurrentRanking(menu, menu.owners_ranking))
    kept = stocked.rows("SELECT brief ->> 'max_move' FROM standing_orders ORDER BY rowid")
    assert kept == [(1,), (4,)]


def test_old_periods_go_unless_a_guest_was_served_in_them(manager, stocked, monkeypatch):
    def menu_periods():
        return [id for (id,) in stocked.rows("SELECT id FROM periods WHERE surface = 'menu'")]

    for number in range(2, 12):
        manager.put("/v1/experiments/menu", arms={"correlation": 1, "choice": number})
        if number == 5:
            manager.upload("sessions", session("1", manager.poll()[0]))
    every = menu_periods()
    verdict = manager.get(path := f"/v1/experiments/menu/verdict?period={every[4]}")
    monkeypatch.setattr(pruning, "PERIODS", 2)
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    staying = [*every[:1], *every[4:6], every[-1], every[-1] + 1]
    eventually(lambda: menu_periods() == staying)
    assert manager.get(path) | {"previous_period": None} == verdict | {"previous_period": None}
    assert manager.get("/v1/experiments/board/verdict")
