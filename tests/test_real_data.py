"""Public files from real restaurants; docs/benchmarks.md names their publishers."""

import json
import random
import re
from contextlib import closing

import pytest

from edge.cli.launch import serving
from edge.suggesting.sql import past_orders
from edge.training.pipeline import Trainer, pack
from edge.training.recipe import Recipe
from firmware_sim.link import Link
from firmware_sim.tablet import Tablet
from firmware_sim.worlds.guests.habits import HABITS
from firmware_sim.worlds.guests.world import World
from tests.importing.advice import import_as_advised, totals, with_nonsense_headings
from tests.support import REAL_DATA, eventually, maitre, needs_real_data
from tests.web.console.import_steps import drop

pytestmark = [needs_real_data, pytest.mark.slow]


SALES = [
    ("takeaway-london/orders.csv", "GBP", 13_397, 446_517_45, "sorted (by price"),
    ("bakery-edinburgh/orders.csv", "GBP", 9_465, 0, "in the order of adding"),
    ("chipotle/orders.tsv", "USD", 1_834, 34_500_16, "in the order of adding"),
    ("tills/toast-item-selections.csv", "USD", 1_006, 23_448_12, "in the order of adding"),
    ("tills/square-items-may.csv", "USD", 163, 1_739_00, "in the order of adding"),
    ("tills/square-items-july.csv", "USD", 103, 1_027_00, "in the order of adding"),
]


@pytest.mark.parametrize(("file", "currency", "orders", "revenue", "rows"), SALES)
def test_order_files_need_no_answer_in_the_console(office, start, file, orders, revenue, rows):
    upload = drop(start().person("manager"), REAL_DATA / file)
    assert re.search(
        rf"Net sales \D+{revenue / 100:,.2f} .*Rows are {re.escape(rows)}", upload.said
    )
    upload.start()
    assert totals(office) == (orders, revenue)


@pytest.mark.parametrize(("file", "currency", "orders", "revenue", "rows"), SALES)
def test_order_files_import_to_the_right_totals_once(office, file, orders, revenue, rows):
    for is_new in (True, False):
        said = maitre("orders", "import", REAL_DATA / file, "--data", office.folder).stdout
        assert f"Rows are {rows}" in said
        assert ("Added 0 orders" not in said) == is_new
        status = json.loads(maitre("status", "--json", "--data", office.folder).stdout)
        assert status["orders"] == {"count": orders, "revenue": revenue}


@pytest.mark.parametrize(
    ("file", "currency", "orders", "revenue"),
    [
        ("takeaway-london/orders.csv", "GBP", 13_397, 446_517_45),
        ("tills/toast-item-selections.csv", "USD", 1_006, 23_448_12),
        ("tills/square-items-may.csv", "USD", 163, 1_739_00),
        ("tills/square-items-july.csv", "USD", 103, 1_027_00),
    ],
)
def test_under_nonsense_headings_the_proposed_columns_give_the_right_totals(
    office, file, orders, revenue
):
    content = with_nonsense_headings((REAL_DATA / file).read_text("utf-8-sig"))
    import_as_advised(office, content)
    assert totals(office) == (orders, revenue)


@pytest.mark.parametrize(
    ("file", "currency", "summary"),
    [
        ("takeaway-london/menu.csv", "GBP", "248 items in 27 categories"),
        ("tills/square-item-library.csv", "USD", "56 items with 60 variations"),
    ],
)
def test_menus_import_whole(office, start, file, summary):
    assert summary in drop(start().person("manager"), REAL_DATA / file).said
    assert summary in maitre("menu", "import", REAL_DATA / file, "--data", office.folder).stdout


@pytest.mark.parametrize("place", ["takeaway-london", "bakery-edinburgh"])
def test_weather_is_known_for_what_it_is_in_the_console(office, start, place):
    upload = drop(start().person("manager"), REAL_DATA / place / "weather.csv")
    assert "Past weather Nothing is saved yet" in upload.said
    upload.start()
    assert office.rows("SELECT count(*) FROM weather")[0][0] > 1000


def test_london_from_its_files_to_sequences_and_model_suggestions(office, tmp_path):
    data, bundle = ("--data", office.folder), tmp_path / "london.bundle"
    maitre("menu", "import", REAL_DATA / "takeaway-london/menu.csv", *data)
    maitre("orders", "import", REAL_DATA / "takeaway-london/orders.csv", *data)
    briefly = Trainer(Recipe(passes=2, short_run=0))  # the benchmarks train it in full
    bundle.write_bytes(pack(briefly.alone(past := past_orders(office.db)), past).data)
    token = office.pair("manager", "manager")
    with serving(office.folder) as server, closing(Link(server.url, token)) as link:
        tablet = Tablet(link, World(HABITS["edges"]), random.Random(0))
        for _ in range(10):
            tablet.visit()
            shown = [category["items"] for category in tablet.shown["categories"]]
            assert (len(shown), sum(map(len, shown))) == (27, 248)
        assert link.get("/v1/status")["sessions"]["count"] == 10

        maitre("model", "install", bundle, *data)
        car = {"order": "1", "basket": ["chicken-tikka-masala"], "at": "2019-08-09T10:30"}
        eventually(lambda: link.send("POST", "/v1/suggestions", car)["source"] == "model")
        offered = [item["id"] for item in link.send("POST", "/v1/suggestions", car)["items"]]
        assert len(offered) == 3
        assert "pilau-rice" in offered  # even at an hour with few orders to go by
