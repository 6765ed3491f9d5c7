"""What refused uploads and revisions leave behind is bounded, also in an upgraded database."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from edge.db import Db
from tests.support import ROOT, BackOffice, line, session

MIB = 2**20


def junk(number, size=90_000):
    return session(f"junk-{number}", note="x" * size)


def held(office, table, column):
    return office.rows(f"SELECT count(*), total(length({column})) FROM {table}")[0]


def every_refused(manager):
    found = []
    while page := manager.get("/v1/refused" + (f"?before={found[-1]['serial']}" if found else ""))[
        "records"
    ]:
        found += page
    return found


def test_a_runaway_tablet_pushes_out_only_its_own_refused_records(appliance, manager, stocked):
    sound, runaway = appliance.device("tablet", "sound"), appliance.device("tablet", "runaway")
    real = session("1", lines=[line("soup")])
    assert sound.upload("sessions", session("1"), real) == ["stored", "conflict"]
    for batch in range(12):
        statuses = runaway.upload("sessions", *(junk(batch * 10 + n) for n in range(10)))
        assert statuses == ["rejected"] * 10
    count, size = held(stocked, "refused", "record")
    assert size < 2.1 * MIB
    answer = manager.http.get("/v1/refused")
    assert len(answer.data) < MIB
    assert answer.json["dropped"] == {"runaway": 121 - count}
    newest = answer.json["records"][0]
    assert (newest["id"], newest["size"]) == ("junk-119", len(json.dumps(junk(119))))
    assert json.loads(every_refused(manager)[-1]["record"]) == real


def test_many_runaways_together_are_bounded_too(appliance, manager, stocked, monkeypatch):
    monkeypatch.setattr("edge.sales.sql.refused.ALL_BYTES", MIB, raising=False)
    appliance.device("tablet", "sound").upload("sessions", session("bad", covers=0))
    for name in "abcdef":
        appliance.device("tablet", name).upload("sessions", *(junk(n, 30_000) for n in range(20)))
    assert held(stocked, "refused", "record")[1] < MIB
    assert {one["device"] for one in every_refused(manager)} == {"sound", *"abcdef"}


def test_a_reset_tablets_whole_queue_of_conflicts_is_kept(tablet, manager, stocked):
    tablet.upload("sessions", *(session(str(n)) for n in range(500)))
    tablet.upload("sessions", *(session(str(n), lines=[line("soup")] * 20) for n in range(500)))
    assert held(stocked, "refused", "record")[0] == 500
    assert manager.get("/v1/refused")["dropped"] == {}


@pytest.mark.slow
def test_2000_revisions_of_one_session_leave_its_first_and_latest_states(tablet, manager, stocked):
    revisions = [session(revision=n, lines=[line("cola", n + 1)]) for n in range(2000)]
    for start in range(0, 2000, 500):
        assert set(tablet.upload("sessions", *revisions[start : start + 500])) == {"stored"}
    assert held(stocked, "superseded", "stored")[1] < 20_000
    assert held(stocked, "sessions", "revisions")[1] < 1_000
    kept = stocked.rows("SELECT stored ->> '$.record.lines[0][1]' FROM superseded ORDER BY serial")
    assert [quantity for (quantity,) in kept] == [1, *range(1990, 2000)]
    resent = (revisions[n] for n in (0, 700, 1999))
    assert tablet.upload("sessions", *resent, session()) == [*["duplicate"] * 3, "conflict"]
    assert manager.totals("sessions") == (1, 2000 * 400)


def test_an_upgrade_trims_what_a_runaway_had_stored(tmp_path):
    released = ROOT / "tests" / "fixtures" / "release-0.1.0" / "data"
    folder = shutil.copytree(released, tmp_path / "data")
    numbers = (
        "(WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n LIMIT 100) SELECT i FROM n)"
    )
    with closing(sqlite3.connect(folder / "maitre.db")) as tx:
        tx.executescript(f"""
            INSERT INTO refused SELECT NULL, received_at, NULL, device + 1, kind, id, status,
                reason, zeroblob(50000), randomblob(32) FROM refused, {numbers} WHERE serial = 1;
            INSERT INTO superseded
                SELECT NULL, kind, replaced_at, stored FROM superseded, {numbers};
            UPDATE sessions SET revisions = (SELECT json_group_object(i || '', 'x') FROM {numbers})
                WHERE id = '1';
        """)
    with Db(folder) as db:
        office = BackOffice(db, tmp_path)
        assert held(office, "refused", "record")[1] < 2.1 * MIB
        assert office.rows("SELECT id FROM refused WHERE serial <= 2") == [("1",), ("bad",)]
        assert office.rows("SELECT key, count(*) FROM superseded GROUP BY key") == [
            ("1/10", 11),
            ("2026-12-18/77", 11),
            ("2026-12-19/refund:77", 11),
        ]
        (kept,) = office.rows("SELECT revisions FROM sessions WHERE id = '1' AND device = 1")
        assert list(map(int, json.loads(kept[0]))) == [1, *range(91, 101)]
