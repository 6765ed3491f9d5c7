import csv
import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.core.settings import Settings, now
from edge.db import Db
from edge.importing.export import Export
from edge.importing.tabular.cells import cleaned, guarded
from edge.impressions.model import Exposure, Impression
from edge.impressions.sql import exposures
from edge.reports.status import status
from edge.system import first_run
from tests.support import MEALS, BackOffice, line, maitre, order, picture, session

FORMULAS = ["=1+1", "@SUM(A1)", "-2+3", "+44 Cola", "Tea;=2+2", "'Nduja"]
TILL = """Order,Date,Item,Qty,Line total,Void
1,2026-01-05 12:00,Burger,3,10.00,
1,2026-01-05 12:00,Cola,1,4.00,yes
2,2026-01-05 12:05,Gone,1,4.00,yes
1,2026-01-06 12:00,Burger,-1,-3.33,
"""


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def exported(office, start, tmp_path):
    """A restaurant with every kind of record, and text that a spreadsheet would run."""
    (tmp_path / "a.jpg").write_bytes(picture((40, 30)))
    header, *rows = MEALS.splitlines()
    rows = [f"{row},a.jpg,Mot {n}" for n, row in enumerate(rows)]
    rows += [f"=Odd,{name},,1.00,,,," for name in FORMULAS]
    office.import_menu("\n".join([f"{header},Photo,Name (fr)", *rows]))
    office.import_orders(TILL)
    office.import_orders("Order,Item\n5,Wrap\n")
    appliance = start()
    tablet, board = appliance.device("tablet", "=table"), appliance.device("board")
    appliance.device("manager").patch("/v1/rules/items/satay", pin={})
    late = {"started_at": "2026-01-09T23:50", "duration_s": 3600, "feedback": {"food": 4.5}}
    tablet.upload(
        "sessions",
        session("=A1", tablet.poll("=A1")[0], [line("1-plus-1", 2)], hidden=["wrap"], **late),
        session("2", lines=[], covers=2),
        session("3", abandoned=True),
    )
    tablet.poll("4")
    board.suggest("burger", order="7")
    tablet.suggest("wrap", order="=A1")
    board.upload(
        "orders",
        order("7", lane="@1", temperature_c=-2),
        order("8", abandoned=True),
        order("9", []),
    )
    maitre("export", "--out", tmp_path / "out", "--data", office.folder)
    return tmp_path / "out"


def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects(exported):
    for path in exported.glob("*.csv"):
        for separator in ",;":
            with path.open(encoding="utf-8-sig", newline="") as file:
                cells = {cell for row in csv.reader(file, delimiter=separator) for cell in row}
            assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {
                "-1",
                "-3.33",
                "-2.0",
            }
    assert "'=1+1" in [row["Name"] for row in table(exported / "menu.csv")]


@given(st.text("='\"+-@; a1", max_size=6))
def test_guarding_a_cell_can_be_undone(text):
    assert cleaned(guarded(text)) == " ".join(text.split())


def test_it_imports_again_and_adds_nothing_where_it_came_from(exported, office, tmp_path):
    first_run.create(tmp_path / "new", Settings.new("GBP", "Europe/London"))
    before = status(office.db)
    for folder in (tmp_path / "new", office.folder):
        for kind in ("menu", "orders", "sessions"):
            maitre(kind, "import", exported / f"{kind}.csv", "--data", folder)
    maitre("export", "--out", tmp_path / "again", "--data", tmp_path / "new")
    with Db(tmp_path / "new") as db:
        assert status(db) == status(office.db) == before
        assert BackOffice(db, tmp_path).menu() == office.menu()
    for name in ("menu.csv", "orders.csv", "sessions.csv"):
        first, second = (table(folder / name) for folder in (exported, tmp_path / "again"))
        own = {"Sequence id": "", "Menu version": ""}
        assert [row | own for row in first] == [row | own for row in second]
    revenue = sum(round(100 * float(row["Revenue"])) for row in table(exported / "orders.csv"))
    assert revenue == before.orders.revenue == 1000 - 333 + 800 + 1200


@pytest.mark.parametrize(
    ("mark", "written"),
    [(".", "3,600"), (".", " 3,600.0 "), (",", "3.600"), (",", "3\u202f600,0"), (",", "3600,0")],
)
def test_sessions_that_a_spreadsheet_saved_again_are_the_same(exported, tmp_path, mark, written):
    rows = table(exported / "sessions.csv")
    for row in rows:
        numbers = {name: row[name].replace(".", mark) for name in ("Line total", "Duration s")}
        row |= numbers | {"Currency": row["Currency"] + " "}
        row["Duration s"] = written if row["Session"] == "'=A1" else row["Duration s"]
    with (saved := tmp_path / "saved.csv").open("w", newline="") as file:
        (writer := csv.DictWriter(file, rows[0], delimiter=";")).writeheader()
        writer.writerows(rows)
    first_run.create(tmp_path / "new", Settings.new("GBP", "Europe/London"))
    maitre("sessions", "import", saved, "--data", tmp_path / "new")
    maitre("export", "--out", tmp_path / "again", "--data", tmp_path / "new")
    first, second = (table(folder / "sessions.csv") for folder in (exported, tmp_path / "again"))
    for name in ("Duration s", "Line total"):
        assert [row[name] for row in first] == [row[name] for row in second]


def test_what_was_shown_is_there_and_a_late_table_counts_on_its_business_day(
    exported, office, tmp_path
):
    mains = [row for row in table(exported / "sequences.csv") if row["Category"] == "mains"]
    assert [(row["Session"], row["State"]) for row in mains] == [("'=A1", "closed"), ("4", "open")]
    assert (
        json.loads(mains[0]["Items"])[:1]
        == json.loads(mains[0]["Placed by the owner"])
        == ["satay"]
    )
    (offer,) = table(exported / "suggestions.csv")
    assert (offer["Order"], offer["Basket"], len(json.loads(offer["Suggested"]))) == (
        "7",
        '["burger"]',
        3,
    )
    assert (offer["Probabilities"], offer["Replaces"], offer["Turn"]) == (
        "[1,1,1]",
        "[[],[],[]]",
        "1",
    )
    (at_table,) = table(exported / "table-suggestions.csv")
    assert [at_table[name] for name in ("Device", "Session", "Basket")] == [
        "'=table",
        "'=A1",
        '["wrap"]',
    ]

    friday = ("--from", "2026-01-09", "--to", "2026-01-09", "--data", office.folder)
    maitre("export", "--out", tmp_path / "friday", *friday)
    assert [row["Session"] for row in table(tmp_path / "friday" / "sessions.csv")] == ["'=A1"]
    assert table(tmp_path / "friday" / "orders.csv") == []
    assert "not empty" in maitre("export", "--out", exported, *friday, check=False).stderr


def test_odd_ids_and_an_empty_file_import_again(stocked, start, tmp_path):
    start().device("board").upload("orders", *map(order, (" a  b", " ", "1,5", "Total")))
    before = status(stocked.db)
    maitre("export", "--out", tmp_path / "out", "--data", stocked.folder)
    for kind in ("orders", "sessions"):
        maitre(kind, "import", tmp_path / "out" / f"{kind}.csv", "--data", stocked.folder)
    assert status(stocked.db) == before


def test_what_was_drawn_is_exported_with_its_probabilities(office):
    car = Exposure("1", date(2026, 1, 5), 1, "uplift", None)
    drawn = ("meal", "cola"), "uplift", (0.9, 0.004), (("burger",), ())
    with office.db.write() as tx:
        for basket in (("burger", "fries"), ("burger",)):
            exposures.save(tx, Impression(car, basket, *drawn), now())
        _, _, (*_, basket, _, _, probabilities, replaces, turn) = Export(tx, None, None).tables()[
            "suggestions"
        ]
    assert (basket, turn) == ('["burger"]', 2)
    assert (probabilities, replaces) == ("[0.9,0.004]", '[["burger"],[]]')
