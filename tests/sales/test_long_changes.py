"""New ids for the menu, and a long file of weather, give way to the service."""

from contextlib import contextmanager
from datetime import datetime, timedelta

import pytest

from edge.db import item_ids
from edge.importing.weather import import_weather
from tests.sales.test_counted_once import baskets, export, worth
from tests.support import MENU, order

NUMBERED = "\n".join(f"{n or 'SKU'},{row}" for n, row in enumerate(MENU.splitlines()))
IDS = "SELECT DISTINCT item FROM order_lines ORDER BY item"


@pytest.fixture
def rows_written(office, monkeypatch):
    """By each transaction."""
    written, plain = [], office.db.write

    @contextmanager
    def write(*arguments, **settings):
        with plain(*arguments, **settings) as tx:
            before = tx.conn.total_changes
            yield tx
            written.append(tx.conn.total_changes - before)

    monkeypatch.setattr(office.db, "write", write)
    return written


@pytest.fixture
def history(stocked, monkeypatch):
    monkeypatch.setattr(item_ids, "ROWS_A_STEP", 20, raising=False)
    stocked.import_orders(export(sold := baskets(150), minutes=5))
    return sold


def test_new_ids_rewrite_history_in_short_steps(stocked, history, rows_written):
    stocked.import_menu(NUMBERED)
    assert stocked.rows(IDS) == [(str(n),) for n in range(1, 8)]
    assert max(rows_written) < 100 < sum(rows_written)


def test_after_a_power_cut_the_box_moves_the_rest(stocked, history, start, monkeypatch):
    monkeypatch.setattr(item_ids, "try_to_finish", lambda db: None)
    stocked.import_menu(NUMBERED)
    assert ("cola",) in stocked.rows(IDS)
    appliance = start()
    appliance.device("board").upload("orders", order("new", ["7"]))
    appliance.runtime.run_until_idle()
    assert len(stocked.rows(IDS)) == 7
    assert not appliance.config.current.is_moving_ids


def test_an_import_waits_for_the_move_and_a_second_change_of_ids_joins_it(
    stocked, history, monkeypatch
):
    monkeypatch.setattr(item_ids, "try_to_finish", lambda db: None)
    stocked.import_menu(NUMBERED)
    stocked.import_menu(NUMBERED.replace("\n", "\n10"))
    report = stocked.import_orders(export(history, minutes=5) + "\n")
    assert (report.already_stored, report.held.count) == (worth(history)[0], 0)
    assert stocked.rows(IDS) == [(f"10{n}",) for n in range(1, 8)]


def test_weather_is_stored_in_short_batches(office, rows_written, monkeypatch):
    monkeypatch.setattr("edge.weather.sql.KEPT", 5_000)
    for year in (2020, 2021):
        hours = (datetime(year, 1, 1) + timedelta(hours=n) for n in range(4_500))
        rows = (f"{at:%FT%R}Z,{at.hour}" for at in hours)
        import_weather(office.db, office.file("\n".join(["time,temperature", *rows])))
    assert office.rows("SELECT count(*), max(at) FROM weather") == [(5_000, "2021-07-07T11")]
    assert max(rows_written) <= 2_000
