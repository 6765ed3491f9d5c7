"""Whole jobs on a real Spark, against what one machine makes of the same files."""

import json
import pickle
import random
from dataclasses import replace
from datetime import date
from functools import partial

import msgspec
import numpy as np
import pytest
from pyarrow import parquet

from edge.cli import diners
from edge.cli.messages import worded
from edge.cluster import spark_session
from edge.cluster.inputs import find_files
from edge.core.errors import MaitreError
from edge.fleet.office import baskets as office_baskets
from edge.fleet.office import collected
from edge.fleet.office.database import Office
from edge.fleet.records import Batch, ItemRecord, Record, SentItem, StoreProfile
from edge.importing.orders.service import import_orders
from edge.importing.tabular.options import Options
from edge.importing.weather import import_weather
from edge.insights.diners import als, on_spark
from edge.insights.diners.settings import Hyperparameters
from edge.insights.diners.visit_file import read_visits
from edge.menu.model.menu import Menu
from edge.sales.sql import orders
from edge.suggesting.model.history import History
from edge.suggesting.sql import past_orders
from edge.training.distributed import folder
from edge.training.distributed.baskets import BasketJob
from edge.training.distributed.facts import ChainFacts
from edge.training.distributed.folder import BasketFolder
from edge.training.examples import build_encoder
from firmware_sim.chain import Chain
from firmware_sim.exports import FORMATS, Exports, days_until
from tests.insights.refusals import refused
from tests.support import REAL_DATA, needs_real_data


@pytest.fixture
def run(spark, office, tmp_path):
    def run(*paths, data=office.folder):
        out = tmp_path / "out [1]"
        job = BasketJob(
            find_files(paths, out).files,
            [data],
            ChainFacts.of(data, {}),
            Options(),
            None,
            1,
            out,
            worded,
        )
        with spark_session.failures_explained():
            return "\n".join(job(spark)), BasketFolder.open(out)

    return run


def table_of(baskets, part=folder.BASKETS):
    return parquet.read_table(baskets.path / part).sort_by("serial")


def by_the_wall_clock(baskets):
    def naive(context):
        return replace(
            context, local_time=context.local_time and context.local_time.replace(tzinfo=None)
        )

    return [replace(basket, context=naive(basket.context)) for basket in baskets]


@needs_real_data
def test_londons_baskets_are_the_importers_row_for_row(run, office):
    file = REAL_DATA / "takeaway-london/orders.csv"
    import_weather(office.db, REAL_DATA / "takeaway-london/weather.csv")
    _, baskets = run(file)
    import_orders(office.db, file, who="owner")
    ours, theirs = folder.baskets_in(table_of(baskets)), past_orders(office.db)
    assert len(ours) == 13_397
    assert ours == by_the_wall_clock(theirs.baskets)
    menu = Menu(0, baskets.vocabulary.menu)
    assert (menu.items, baskets.vocabulary.until) == (theirs.menu.items, theirs.until)
    assert build_encoder(History(ours, menu)) == build_encoder(theirs)


def test_text_that_spark_quotes_is_never_unpickled(spark):
    forged = f"{'0' * 32}:{pickle.dumps(MaitreError('forged', 'forged')).hex()}"
    with pytest.raises(MaitreError) as raised, spark_session.failures_explained():
        spark.sql("SELECT raise_error(:cell)", {"cell": forged}).collect()
    assert raised.value.notice.code == "spark_failed"
    assert forged in str(raised.value)


def test_a_chain_in_three_formats_is_counted_as_it_was_made(run, tmp_path, monkeypatch):
    exports = Exports(Chain(30, 0), days_until(date(2026, 3, 5), 10), 40, flaws=0.01, seed=0)
    for number, format in enumerate(FORMATS):
        truth = exports.write(tmp_path / format, 3, format)
        (tmp_path / "chain").mkdir(exist_ok=True)
        name = f"store-000{number + 1}"
        (tmp_path / format / name).rename(tmp_path / "chain" / name)
    monkeypatch.setattr("edge.training.distributed.baskets.SAMPLE_ORDERS", 300)
    report, baskets = run(tmp_path / "chain")

    for line in (
        f"Read {truth['rows']:,} rows from {truth['files']} files.",
        "Made 1,200 baskets of 30 items from 3 stores, 2026-02-24 to 2026-03-05.",
        f"Orders (refunds): {truth['refunds']}.",
        f"Orders (repeated in another file): {truth['repeated orders']}.",
        f"Bad rows, left out: {truth['bad rows']}.",
    ):
        assert line in report
    rejected = "".join(path.read_text() for path in baskets.path.glob("rejected/*.txt"))
    assert len(rejected.splitlines()) == truth["bad rows"] > 0
    first = json.loads(rejected.splitlines()[0])
    assert {key: type(value) for key, value in first.items()} == {
        "file": str,
        "row": int,
        "reason": str,
        "rows": int,
    }

    table, sample = table_of(baskets).to_pydict(), table_of(baskets, folder.SAMPLE).to_pydict()
    assert table["serial"] == list(range(1200))
    assert table["placed_by"] == sorted(table["placed_by"])
    assert sum(baskets.vocabulary.items.values()) == sum(map(len, table["items"]))
    assert baskets.vocabulary.context["region"] == {"east": 400, "north": 400, "south": 400}
    assert sorted(sample["place"]) == sorted([*range(300, 400)] * 3)
    for shard in baskets.path.glob("baskets/*/*.parquet"):
        serials = parquet.read_table(shard)["serial"].to_numpy()
        assert abs(np.corrcoef(serials, np.arange(len(serials)))[0, 1]) < 0.25


def test_collected_orders_are_one_machines_and_a_failed_run_leaves_them(run, stocked, tmp_path):
    lines = "".join(
        f"{n},2026-07-0{n} 19:30,{item}\n" for n in (1, 2, 3) for item in ("Soup", "Cola")
    )
    stocked.import_orders("Order,Date,Item\n" + lines)
    with stocked.db.read() as tx:
        sold = list(orders.history(tx, 10))
    listings = [ItemRecord(SentItem(id, id.title(), 100), "all") for id in ("soup", "cola")]
    records = [
        Record(kind, str(key), msgspec.Raw(msgspec.json.encode(body)))
        for kind, bodies in (("item", listings), ("order", sold))
        for key, body in enumerate(bodies)
    ]
    with Office(head := tmp_path / "office") as office, office.write() as tx:
        for store, zone in (("leeds", "Europe/London"), ("osaka", "Asia/Tokyo")):
            collected.take(
                tx, store, Batch("1", 1, StoreProfile("GBP", 2, zone, 4, None, "north"), records)
            )
    expected = by_the_wall_clock(office_baskets.in_folders(head).baskets)
    _, baskets = run(data=head)
    assert folder.baskets_in(table_of(baskets)) == expected
    assert {basket.context.hour for basket in expected} == {19, 3}

    with refused(r"file.csv, row 1: no order column.*; pass --column order=HEADING"):
        run(stocked.file("Name,Phone\nAl,1"))
    assert folder.baskets_in(table_of(BasketFolder.open(baskets.path))) == expected


@pytest.fixture
def log(tmp_path):
    """Each diner keeps to one of three towns."""
    dice, rows = random.Random(0), []
    for _ in range(3000):
        diner, event = dice.randrange(150), dice.choice(["visit", "visit", "search", "no show"])
        place, meal = diner % 3 * 10 + dice.randrange(10), dice.choice(["Lunch", "Dinner"])
        rows.append(f"d{diner},r{place},{event},{meal},{dice.choice([1, 4, 5, *[''] * 20])}\n")
    (tmp_path / "logs").mkdir()
    head = "diner,restaurant,event,daypart,rating\n"
    (tmp_path / "logs/1.csv").write_text(head + "".join(rows[:1000]) + "d1,r1,teleport,,\n")
    (tmp_path / "logs/2.csv").write_text(head + "".join(rows[1000:]))
    (tmp_path / "logs/event=search").mkdir()
    (tmp_path / "logs/event=search/3.csv").write_text("diner,restaurant,daypart\nd0,r29,Lunch\n")
    (tmp_path / "whole.csv").write_text(head + "".join(rows) + "d0,r29,search,Lunch,\n")
    return tmp_path


def visits_by(reader):
    visits, notes = diners.read_files(reader, None, (), None, (), {}, None, ())
    return visits, list(map(worded, notes))


def test_spark_sums_a_log_as_one_machine_does(spark, log):
    files = find_files([log / "logs"], log / "out").files
    ours, notes = visits_by(partial(on_spark.read_visits, spark, files, max_bad=1))
    theirs, _ = visits_by(partial(read_visits, log / "whole.csv"))
    assert (ours.diner_ids, ours.context_values) == (theirs.diner_ids, theirs.context_values)
    for name in ("diners", "restaurants", "counts", "ratings"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    assert abs(ours.occasions.shares - theirs.occasions.shares).max() < 1e-6
    assert "Bad rows, left out: 1." in notes
    assert any("1.csv, row 1002: event 'teleport' is not a known event" in note for note in notes)


def test_mllib_finds_what_its_stand_in_for_tuning_does(spark, log):
    visits, _ = visits_by(partial(read_visits, log / "whole.csv"))
    everyone = np.arange(visits.shape[0])
    scores = on_spark.fit_als(spark, visits, Hyperparameters(als_factors=3, als_alpha=5), 0).scores(
        everyone
    )
    assert abs(scores - als.fit_by_count(visits, 3, 5, 0.65, 0).scores(everyone)).max() < 0.05
    towns = np.array([int(id[1:]) // 10 for id in visits.catalogue.ids])
    assert towns[scores.argmax(axis=1)].tolist() == [int(id[1:]) % 3 for id in visits.diner_ids]
