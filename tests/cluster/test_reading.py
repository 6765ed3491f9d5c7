"""What Spark's tasks do to a store's files, called directly."""

import gzip
import json
import random
from collections import defaultdict
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from edge.cli.messages import worded
from edge.cluster import inputs
from edge.cluster.inputs import find_files
from edge.core import limits
from edge.importing.tabular.options import Options, RowOrder
from edge.suggesting.sql import past_orders
from edge.training.distributed import splitting
from edge.training.distributed.facts import ChainFacts, StoreFrom, read_stores
from edge.training.distributed.pieces import copy_stored
from edge.training.distributed.store_reading import StoreReading
from edge.training.distributed.tally import BasketTally
from tests.insights.refusals import refused
from tests.support import maitre

HEAD = "Store,Order,Date,Item,Qty,Price,Void\n"
NOON = "2026-03-01 12:00"


@pytest.fixture
def read(office, tmp_path):
    def read(files, store_from=None, stores=None, **options):
        root, options = tmp_path / "files", Options(**{"row_order": RowOrder.ADDED} | options)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        split, packed, tally = (
            splitting.Splitter(options, store_from, ""),
            defaultdict(list),
            BasketTally(),
        )
        paths = [
            p
            for p in find_files([root], but=tmp_path / "out").files
            if not splitting.is_rest_of_an_export(p)
        ]
        for row in (
            r
            for path in paths
            for b in inputs.read_one(path, options, split)
            for r in b.to_pylist()
        ):
            packed[row["store"]].insert(0, row)  # a shuffle keeps no order
        facts, baskets = (
            ChainFacts.of(office.folder, read_stores(office.file(stores)) if stores else {}),
            {},
        )
        for store, found in packed.items():
            name, pieces = (
                max((row["name"] for row in found), key=len),
                [row["piece"] for row in found],
            )
            reading = StoreReading(name, pieces, facts, options)
            baskets |= {(store, order.number): basket for order, basket in reading.baskets()}
            tally.add(reading.tally)
        return baskets, tally

    return read


def rows(store, number, *items, at=NOON, void=""):
    return "".join(f"{store},{number},{at},{item},1,2.50,{void}\n" for item in items)


def items(baskets):
    return {key: " ".join(basket.items) for key, basket in baskets.items()}


def as_parquet(columns, **settings):
    parquet.write_table(pa.table(columns), sink := pa.BufferOutputStream(), **settings)
    return sink.getvalue().to_pybytes()


def test_stores_that_share_a_number_keep_their_own_orders(read):
    text = HEAD + rows("A", 1, "Tea") + rows("B", 1, "Pie") + rows("A", 1, "Bun") + ",,,Jam,1,1,\n"
    assert items(read({"all.csv": text})[0]) == {("a", "1"): "tea bun jam", ("b", "1"): "pie"}


def test_overlapping_exports_count_once_and_the_one_with_the_void_wins(read):
    sold = HEAD + rows("A", 1, "Tea", "Bun") + rows("A", 2, "Pie")
    later = HEAD + rows("A", 1, "Tea") + rows("A", 1, "Bun", void="yes") + rows("A", 2, "Pie")
    for first, second in ((sold, later), (later, sold)):
        baskets, tally = read({"1.csv": first, "2.csv": second})
        assert items(baskets) == {("a", "1"): "tea", ("a", "2"): "pie"}
        assert tally.orders_apart.total() == 2


def test_an_order_cut_between_files_is_joined_but_another_at_its_number_is_not(read):
    other = rows("A", 2, "Jam", at="2026-03-01 12:05")
    baskets, tally = read(
        {
            "1.csv": HEAD + rows("A", 1, "Tea") + rows("A", 2, "Pie"),
            "2.csv": HEAD + rows("A", 1, "Bun") + other,
        }
    )
    assert set(baskets["a", "1"].items) == {"tea", "bun"}
    assert not baskets["a", "1"].in_adding_order
    assert baskets["a", "2"].items == ("pie",)
    assert "is in another file with other items" in worded(next(tally.rejects.commonest()))


def test_refunds_and_voids_make_no_basket(read):
    text = HEAD + rows("A", 1, "Tea") + f"A,2,{NOON},Tea,-1,2.50,\n" + rows("A", 3, "Pie", void="x")
    baskets, tally = read({"a.csv": text})
    assert items(baskets) == {("a", "1"): "tea"}
    assert tally.orders_apart == {"refunds": 1, "void or abandoned": 1}


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("A,{n},never {n},Pie,1,2.50,", "is not a date"),
        (f"A,{{n}},{NOON},Pie,x{{n}}y,2.50,", "is not a number"),
        (f"A,{{n}},{NOON},Pie,1,,", "Price is empty"),
        (f"A,{{n}},{NOON},Pie,1,$3,", "GBP"),
        (f"A,{{n}},{NOON},Fish, chips,1,2.50,no", "more cells than the header"),
        (f'A,{{n}},{NOON},"Pie"s,1,2.50,', "check its quotes"),
    ],
)
def test_any_number_of_bad_rows_are_counted_and_the_rest_are_read(read, bad, reason):
    text = "".join(rows("A", n, "Tea", "Bun") + bad.format(n=n) + "\n" for n in range(1, 61))
    baskets, tally = read({"a.csv": HEAD + text})
    assert set(items(baskets).values()) == {"tea bun"}
    assert (len(baskets), tally.rejects.total) == (60, 60)
    (line,) = map(worded, tally.rejects.commonest())
    assert "a.csv, row 4: " in line
    assert reason in line


def test_faults_are_counted_by_their_kind_and_column(read):
    bad = f"A,2,{NOON},Pie,two,1,\nA,3,{NOON},Pie,it's 3,1,\nA,4,{NOON},Pie,1,free?,\n"
    _, tally = read({"a.csv": HEAD + rows("A", 1, "Tea") + bad})
    assert sorted(tally.rejects.counts.values()) == [1, 2]


def test_a_number_that_is_used_twice_in_a_day_costs_only_its_own_rows(read):
    twice = rows("A", 1, "Tea", "Bun") + rows("A", 1, "Pie", "Jam", at="2026-03-01 21:00")
    baskets, tally = read({"a.csv": HEAD + twice + rows("A", 2, "Tea")})
    assert (list(baskets), tally.rejects.total) == ([("a", "2")], 4)


def test_many_bad_rows_stop_the_job_and_name_the_cause(read):
    _, tally = read({"a.csv": HEAD + rows("A", 1, "Tea", at="03/04/2026 12:00")})
    with refused(r"(?s)1 of 50 rows are bad.*--dates day-first"):
        tally.rejects.require_few(50, percent=1)
    tally.rejects.require_few(100, percent=1)


def test_a_date_is_read_as_the_files_other_stores_or_the_stores_other_files_show(read):
    files = {
        "1.csv": HEAD + rows("A", 1, "Tea", at="03/04/2026") + rows("B", 1, "Tea", at="04/25/2026"),
        "2.csv": HEAD + rows("C", 1, "Tea", at="03/04/2026"),
        "3.csv": HEAD + rows("C", 2, "Tea", at="25/04/2026"),
    }
    baskets, _ = read(files)
    assert (baskets["a", "1"].placed_by.month, baskets["c", "1"].placed_by.month) == (3, 4)


def test_every_format_gives_the_same_basket(read):
    line = {"Order": 1, "Date": NOON, "Qty": 1, "Price": 2.5}
    lines = [json.dumps(line | {"Item": item}) for item in ("Tea", "Bun")]
    typed = {
        "Order": [1, 1],
        "Date": [datetime(2026, 3, 1, 12)] * 2,
        "Item": pa.array(["Tea", "Bun"]).dictionary_encode(),
        "Price": [Decimal("2.500")] * 2,
        "Notes": [["hot"], None],
    }
    baskets, tally = read(
        {
            "store=A/a.csv.gz": gzip.compress(
                f"Order;Date;Item\n1;{NOON};Tea\n1;{NOON};Bun".encode()
            ),
            "store=B/a.jsonl": "\n".join([lines[0], '{"Order": 1, "It', lines[1]]),
            "region=Far%20West/store=C/a.parquet": as_parquet(typed),
            "store=C/_SUCCESS": "not orders",
            "store=D/closed.csv": "",
            "store=D/quiet.csv": HEAD,
        }
    )
    assert items(baskets) == {(store, "1"): "tea bun" for store in "abc"}
    assert {basket.context.hour for basket in baskets.values()} == {12}
    assert (baskets["c", "1"].context.region, tally.rejects.total) == ("far-west", 1)


def test_each_store_is_read_by_its_own_clock(read):
    instant = {"Order": [1], "Date": [datetime(2026, 7, 1, 18, tzinfo=UTC)], "Item": ["Tea"]}
    files = {
        "a.csv": HEAD + rows("A", 1, "Tea", at="2026-07-01T18:00Z"),
        "b.csv": HEAD + rows("B", 1, "Tea", at="2026-07-01T11:00:00-07:00"),
        "store=C/c.parquet": as_parquet(instant, use_deprecated_int96_timestamps=True),
        "store=D/d.parquet": as_parquet(instant),
    }
    baskets, tally = read(
        files, stores="Store,Region,Time zone\nA,East,America/New_York\nC,,Asia/Tokyo"
    )
    hours = {store: basket.context.hour for (store, _), basket in baskets.items()}
    assert hours == {"a": 14, "b": 11, "c": 3, "d": 19}
    assert (baskets["a", "1"].context.region, tally.zoneless) == ("east", 2)


def test_a_data_folders_own_orders_give_one_machines_baskets(stocked, tmp_path):
    stocked.import_orders("Order,Date,Item\n1,2026-07-01 19:30,Burger\n1,2026-07-01 19:30,Cola")
    copy_stored([stocked.folder], tmp_path / "stored.parquet")
    pieces = parquet.read_table(tmp_path / "stored.parquet").to_pydict()
    facts = ChainFacts.of(stocked.folder, {})
    reading = StoreReading(pieces["name"][0], pieces["piece"], facts, Options())
    ((_, basket),) = reading.baskets()
    assert [basket] == list(past_orders(stocked.db).baskets)


def test_maitres_own_exports_are_told_apart_by_their_folders(read, stocked, tmp_path):
    stocked.import_orders("Order,Date,Item\n1,2026-07-01 19:30,Burger\n1,2026-07-01 19:30,Cola")
    (tmp_path / "files").mkdir()
    for name in ("High Street", "Airport"):
        maitre("export", "--out", tmp_path / "files" / name, "--data", stocked.folder)
    baskets, _ = read({}, store_from=StoreFrom.FOLDER)
    assert {store for store, _ in baskets} == {"high-street", "airport"}
    assert {(frozenset(b.items), b.context.hour) for b in baskets.values()} == {
        (frozenset({"burger", "cola"}), 19)
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Name,Phone\nAl,1", "no order column"),
        ("a.csv", (HEAD + rows("A", 1, "Käse")).encode("cp1252"), "--encoding"),
        (
            "a.csv.gz",
            gzip.compress((HEAD + rows("A", 1, "Tea")).encode(), mtime=0)[:-9],
            "to its end",
        ),
        ("a.parquet", as_parquet({"Order": [1], "Item": ["Tea"]})[:-9], "to its end"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(read, name, content, cause):
    with refused(f"{name}.*{cause}"):
        read({name: content})


def test_one_stores_file_has_the_importers_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_LINES", 2)
    with refused("over 2 rows of store a; if they are several stores'"):
        read({"a.csv": HEAD + rows("A", 1, "Tea", "Bun", "Pie")})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Store,Time zone\nA,Mars", "'Mars' is not a zone"),
        ("Store,Region\nA,North\na,South", "listed twice"),
        ("Store,Manager\nA,Al", "needs the headings Store, and Region or Time zone"),
    ],
)
def test_a_bad_list_of_stores_is_refused(office, text, cause):
    with refused(cause):
        read_stores(office.file(text))


@pytest.mark.parametrize("head", [f"A,2,{NOON},Pie,two,1,", f"A,2,{NOON},Fish, chips,1,1,no"])
def test_the_rows_under_a_bad_first_row_go_to_no_other_order(read, head):
    text = HEAD + rows("A", 1, "Tea") + head + "\n,,,Jam,1,1,\n,,,Bun,1,1,\n" + rows("A", 3, "Tea")
    baskets, tally = read({"a.csv": text + ",,,Bun,1,1,\n"})
    assert (items(baskets), tally.rejects.total) == ({("a", "1"): "tea", ("a", "3"): "tea bun"}, 3)


def test_an_order_with_no_store_is_not_the_store_aboves(read):
    baskets, _ = read({"a.csv": HEAD + rows("B", 1, "Tea") + rows("", 2, "Pie")})
    assert items(baskets) == {("b", "1"): "tea", ("", "2"): "pie"}


def test_a_store_that_lost_its_zeros_is_the_same_store(read):
    files = {
        "1.csv": HEAD + rows("0042", 1, "Tea") + rows("7", 1, "Pie"),
        "2.csv": HEAD + rows("42", 1, "Tea"),
    }
    baskets, tally = read(files, stores="Store,Region\n42,North")
    assert {(b.context.store, b.context.region) for b in baskets.values()} == {
        ("0042", "north"),
        ("7", None),
    }
    assert (len(baskets), tally.unlisted) == (2, {"7"})


def test_stores_whose_ids_mean_different_items_are_refused(read):
    _, tally = read({"a.csv": "Store,Order,SKU,Item\nA,1,101,Tea\nB,1,101,Steak"})
    with refused(r"101 is 'Tea' and 'Steak'.*--column item-id="):
        tally.require_shared_ids()


def test_a_tills_hidden_sorting_shows_over_a_stores_short_files(read):
    dice, names = random.Random(0), [f"Dish {n}" for n in range(20)]
    dice.shuffle(names)
    days = {
        f"date=2026-03-{day:02}/a.csv": "Order,Item\n"
        + "".join(f"{n},{names[k]}\n" for n in range(12) for k in sorted(dice.sample(range(20), 4)))
        for day in range(1, 21)
    }
    _, tally = read(days, row_order=None)
    assert (tally.days.total(), len(tally.days), tally.in_adding_order) == (240, 20, 0)


def test_a_question_about_the_file_is_asked_and_not_dodged_by_dropping_rows(read):
    lines = "".join(f"{n},Tea,2.50,{'0.50' if n == 5 else ''}\n" for n in range(300))
    baskets, tally = read({"a.csv": "Order,Item,Price,Discount\n" + lines})
    assert (baskets, tally.rejects.total) == ({}, 300)
    assert "--discounts" in worded(next(tally.rejects.commonest()))


@pytest.mark.parametrize(
    "ids", [pa.array([Decimal(20260301001)], pa.decimal128(38, 10)), [2.0260301001e10]]
)
def test_a_long_id_that_parquet_holds_as_a_number_keeps_its_digits(read, ids):
    baskets, _ = read({"a.parquet": as_parquet({"Order": ids, "Item": ["Tea"]})})
    assert list(baskets) == [("", "20260301001")]


def test_files_that_are_not_read_are_named(tmp_path):
    for name in ("a.csv", "000000_0", "b.zip", ".hidden"):
        (tmp_path / name).touch()
    listing = find_files([tmp_path], but=tmp_path / "out")
    assert [path.name for path in listing.files] == ["000000_0", "a.csv"]
    assert list(map(worded, listing.notes())) == [
        f"Not read, going by their names: {tmp_path}/b.zip.",
        f"Empty files: {tmp_path}/000000_0, {tmp_path}/a.csv.",
    ]
