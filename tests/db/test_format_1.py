"""A data folder in the first format must open whole in every later version. Never rebuild it.

It holds the sample restaurant with invented sales and at least one row in every table.
`expected.json` has what its devices sent and what they were answered.
"""

import json
import shutil

import pytest

from edge.db.database import Db
from edge.suggesting import installing
from edge.suggesting.model.bundle import Bundle
from tests.support import ROOT, BackOffice, Client

FIXTURE = ROOT / "tests" / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())


@pytest.fixture
def office(tmp_path):
    with Db(shutil.copytree(FIXTURE / "data", tmp_path / "data")) as db:
        yield BackOffice(db, tmp_path)


@pytest.fixture
def paired(start):
    app = start().app
    return {role: Client(app, token) for role, token in EXPECTED["tokens"].items()}


def without_additions(answer, expected):
    if isinstance(expected, dict):
        return {key: without_additions(answer[key], inner) for key, inner in expected.items()}
    if isinstance(expected, list):
        return [without_additions(*pair) for pair in zip(answer, expected, strict=True)]
    return answer


def test_every_row_is_there(office):
    moved = {"sold_out": "restaurant, json_each(rules, '$.items')"}
    tables = {name: moved.get(name, name) for name in EXPECTED["rows"]}
    counts = {name: office.rows(f"SELECT count(*) FROM {t}")[0][0] for name, t in tables.items()}
    assert counts == EXPECTED["rows"]
    assert office.rows("PRAGMA foreign_key_check") == []


def test_devices_get_the_same_answers(paired):
    for path, answer in EXPECTED["answers"].items():
        assert without_additions(paired["manager"].get(path), answer) == answer
    assert paired["tablet"].get("/v1/sequence?session=11") == EXPECTED["sequence"]
    assert paired["staff"].http.get("/v1/menu").status_code == 401


def test_what_was_sent_is_still_recognised(paired, office):
    for role, kind in (("tablet", "sessions"), ("board", "orders")):
        assert set(paired[role].upload(kind, *EXPECTED[kind])) == {"duplicate"}
    assert office.import_orders(EXPECTED["export"]).added == 0


def test_its_bundle_still_serves_and_installs(paired, office):
    offered = paired["board"].suggest("tomato-soup", at="2026-07-14T12:00")
    assert list(offered) == EXPECTED["suggestion"]
    (bundle,) = FIXTURE.glob("data/models/*.bundle")
    installing.install(office.db, Bundle.read(bundle))
    assert paired["manager"].get("/v1/status")["model"] == bundle.stem
