"""What release 0.1.0 stored must open whole in every later version. Never rebuild these files.

That release wrote them all, from invented sales, with at least one row in every table of a store.
`expected.json` has what its devices sent and what they were answered. Every key and password in
them was made for these tests, and protects nothing.

A restored `backup.zip` calls its broker when it serves, so point it at the test's own first.
"""

import hashlib
import json
import re
import shutil
import sqlite3
from contextlib import closing
from urllib.request import urlopen

import pytest
from msgspec.structs import replace
from sqlite_utils import Database

from edge.cli.launch import serving
from edge.core import clock
from edge.db import Db
from edge.db.schema import migrations
from edge.experiments import sql as experiments_sql
from edge.experiments.model.targets import Target
from edge.fleet import signing
from edge.suggesting import installing
from edge.suggesting.model.bundle import Bundle
from edge.system import authority
from tests.fleet.chain import Shop, run
from tests.fleet.conftest import chain, trusting  # noqa: F401
from tests.support import ROOT, BackOffice, Browser, Client, eventually, set_clock

FIXTURE = ROOT / "tests" / "fixtures" / "release-0.1.0"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())
STATUS = EXPECTED["answers"]["/v1/status"]
(BUNDLE,) = FIXTURE.glob("data/models/*.bundle")
SALES = ("sessions", "session_lines", "orders", "order_lines", "reductions", "superseded")


@pytest.fixture
def office(tmp_path, monkeypatch):
    set_clock(monkeypatch, EXPECTED["made_at"])
    monkeypatch.setattr("edge.db.restaurant.now", clock.now)
    with Db(shutil.copytree(FIXTURE / "data", tmp_path / "data")) as db:
        yield BackOffice(db, tmp_path)


@pytest.fixture
def paired(start):
    app = start().app
    return {role: Client(app, token) for role, token in EXPECTED["tokens"].items()}


@pytest.fixture
def released():
    address = f"{(FIXTURE / 'data' / 'maitre.db').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        yield connection


def without_additions(answer, expected):
    if isinstance(expected, dict):
        return {key: without_additions(answer[key], inner) for key, inner in expected.items()}
    if isinstance(expected, list):
        return [without_additions(*pair) for pair in zip(answer, expected, strict=True)]
    return answer


def sold(folder):
    status = json.loads(run("status", "--json", "--data", folder))
    return {kind: status[kind] for kind in ("sessions", "orders", "refunds")}


def is_all_sold(folder):
    return all(without_additions(v, STATUS[k]) == STATUS[k] for k, v in sold(folder).items())


def test_format_8_is_word_for_word_what_it_made(released):
    def words(connection):
        rows = connection.execute("SELECT name, tbl_name, coalesce(sql, '') FROM sqlite_schema")
        return {
            (name, table): re.findall(r"'[^']*'|\w+|\S", re.sub("--.*", "", sql))
            for name, table, sql in rows
        }

    with Database(memory=True) as new:
        migrations.apply(new, stop_before="format_9")
        assert words(new) == words(released)
        applied = "SELECT id, migration_set, name FROM _sqlite_migrations"
        assert new.execute(applied).fetchall() == released.execute(applied).fetchall()


def test_an_upgraded_database_lists_a_migration_that_makes_it_refuse_the_file(office, released):
    names = "SELECT name FROM _sqlite_migrations"
    assert set(office.rows(names)) > set(released.execute(names))


def test_every_row_is_there(office):
    counts = {name: office.rows(f"SELECT count(*) FROM {name}")[0][0] for name in EXPECTED["rows"]}
    assert all(counts[name] >= count > 0 for name, count in EXPECTED["rows"].items()), counts
    assert office.rows("PRAGMA foreign_key_check") == []
    assert office.rows("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("table", SALES)
def test_no_sale_changes_by_a_cent(office, released, table):
    rows = released.execute(f"SELECT * FROM {table}")
    columns, before = ", ".join(column[0] for column in rows.description), set(rows)
    assert set(office.rows(f"SELECT {columns} FROM {table}")) == before


def test_devices_get_the_same_answers(paired):
    for path, answer in EXPECTED["answers"].items():
        assert without_additions(paired["manager"].get(path), answer) == answer, path
    sequence = paired["tablet"].get("/v1/sequence?session=open")
    assert without_additions(sequence, EXPECTED["sequence"]) == EXPECTED["sequence"]
    photo = paired["tablet"].http.get(EXPECTED["photo"]["path"]).data
    assert hashlib.sha256(photo).hexdigest() == EXPECTED["photo"]["sha256"]


def test_verdicts_rest_on_the_same_records(paired):
    for path, answer in EXPECTED["verdicts"].items():
        assert without_additions(paired["manager"].get(path), answer) == answer, path


@pytest.mark.slow
def test_whoever_had_access_has_it_and_nobody_else(start):
    app = start().app
    assert Client(app, EXPECTED["revoked_token"]).http.get("/v1/menu").status_code == 401
    owner, sam = Browser(app), Browser(app)
    for name, value in EXPECTED["cookies"].items():
        owner.http.set_cookie(name, value)
    assert "Sign out owner" in owner.text("/console")
    assert "Sign out sam" in sam.submit("/sign-in", name="sam", password=EXPECTED["password"])


@pytest.mark.slow
def test_what_was_sent_is_still_recognised(paired, office):
    for role, kind in (("tablet", "sessions"), ("board", "orders")):
        assert set(paired[role].upload(kind, *EXPECTED[kind])) == {"duplicate"}
    for ticket in EXPECTED["tickets"]:
        assert paired["tablet"].call("POST", "/v1/tickets", ticket)["status"] == "duplicate"
    for export in EXPECTED["imported"].values():
        assert office.import_orders(export).added == 0
    assert is_all_sold(office.folder)


@pytest.mark.slow
def test_its_bundle_still_serves_and_installs(paired, office):
    asked = EXPECTED["suggestion"]
    answer = paired["board"].call("POST", "/v1/suggestions", asked["request"])
    assert (answer["source"], [item["id"] for item in answer["items"]]) == ("model", asked["items"])
    installing.install(office.db, Bundle.read(BUNDLE))
    assert paired["manager"].get("/v1/status")["model"] == BUNDLE.stem


def test_its_spare_copy_still_stands_in_for_a_zeroed_database(tmp_path):
    folder = shutil.copytree(FIXTURE / "data", tmp_path / "data")
    (folder / "maitre.db").write_bytes(bytes((folder / "maitre.db").stat().st_size))
    with serving(folder) as server:
        urlopen(f"{server.url}/healthz").close()
        assert is_all_sold(folder)


def test_its_backup_restores_with_its_authority(tmp_path):
    run("restore", FIXTURE / "backup.zip", "--replace", "--data", tmp_path)
    assert is_all_sold(tmp_path)
    assert authority.fingerprint_in(tmp_path) == EXPECTED["authority"]
    assert (tmp_path / "models" / BUNDLE.name).read_bytes() == BUNDLE.read_bytes()


def test_dinars_that_were_stored_without_decimals_keep_their_worth(tmp_path):
    run("restore", FIXTURE / "dinar-backup.zip", "--replace", "--data", tmp_path)
    assert "IQD 18,750" in run("status", "--data", tmp_path)


@pytest.mark.slow
def test_its_export_imports_whole_and_adds_nothing_to_its_own_store(office, tmp_path):
    run("init", "--currency", "GBP", "--timezone", "Europe/London", "--data", tmp_path / "new")
    for folder in (tmp_path / "new", office.folder):
        for kind in ("menu", "orders", "sessions"):
            run(kind, "import", FIXTURE / "export" / f"{kind}.csv", "--data", folder)
        assert is_all_sold(folder), sold(folder)


@pytest.mark.parametrize("source", ["office", "office-backup.zip"])
def test_head_office_has_its_release_and_its_stores(tmp_path, source):
    if source == "office":
        shutil.copytree(FIXTURE / source, tmp_path, dirs_exist_ok=True)
    else:
        run("restore", FIXTURE / source, "--replace", "--data", tmp_path)
    status = json.loads(run("fleet", "status", "--json", "--data", tmp_path).splitlines()[-1])
    (db,), (then,) = status["stores"], EXPECTED["office"]["status"]["stores"]
    # Of the 260 orders and 26 sessions that it holds, it counts those that the store counts.
    counts = {"orders": STATUS["orders"]["count"] - 1, "sessions": STATUS["sessions"]["count"]}
    expected = {key: value for key, value in (then | counts).items() if key != "online"}
    assert without_additions(db, expected) == expected
    releases = EXPECTED["office"]["status"]["releases"]
    assert without_additions(status["releases"], releases) == releases
    counts = [verdict["count"] for verdict in EXPECTED["office"]["status"]["verdicts"]]
    assert [verdict["count"] for verdict in status["verdicts"]] == counts


@pytest.fixture
def released_chain(tmp_path, monkeypatch, request):
    shutil.copytree(FIXTURE / "office", tmp_path / "office")
    monkeypatch.setattr("tests.fleet.chain.STORES", ("high-street",))
    monkeypatch.setattr("tests.fleet.mosquitto.password_of", lambda _: EXPECTED["broker_password"])
    return request.getfixturevalue("chain")


@pytest.mark.usefixtures("trusting")
@pytest.mark.slow
def test_store_and_head_office_carry_on_where_they_stopped(released_chain, tmp_path):
    office, collected = released_chain, EXPECTED["office"]["orders"]
    orders = office.orders_of("high-street")
    assert len(orders) == collected["count"]
    assert sum(order.counted_revenue for order in orders) == collected["revenue"]

    run("restore", FIXTURE / "backup.zip", "--replace", "--data", tmp_path / "store")
    shop = Shop(office, "high-street", tmp_path / "store")
    with shop.db.write() as tx:
        sql = "UPDATE fleet_notes SET value = json_set(value, '$.broker.port', ?) WHERE name = ?"
        tx.execute(sql, [office.broker.port, "membership"])
    old = Bundle.read(BUNDLE)
    key = signing.read_private(FIXTURE / "throwaway-signing.key")
    with office.collecting():
        shop.start()
        eventually(lambda: len(office.orders_of("high-street")) == collected["count"] + 1)
        office.publish(newer := Bundle.pack(replace(old.manifest, orders=2), old.graph), key=key)
        shop.comes_to_serve(newer)
    revenue = sum(order.counted_revenue for order in office.orders_of("high-street"))
    assert revenue == STATUS["orders"]["revenue"]


@pytest.mark.parametrize("measure", Target)
def test_a_stop_keeps_what_it_was_for(tmp_path, measure):
    """0.1.0 stored only these words."""
    words = {
        "duration": "length of stay",
        "revenue_rate": "takings a minute",
        "feedback": "stars",
    }.get(measure, measure.replace("_", " "))
    folder = shutil.copytree(FIXTURE / "data", tmp_path / "data")
    with closing(sqlite3.connect(folder / "maitre.db")) as old, old:
        old.execute("UPDATE stops SET reason = ?", [f"{words} -30% (-40% to -20%)"])
    with Db(folder) as db, db.read() as tx:
        assert experiments_sql.period_by_id(tx, 3).stops["correlation"].measure is measure
