"""Whatever is done to a file, its reader gives a result or one of our own errors."""

import csv
import io
import json
import random
import zipfile
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge import sample
from edge.core.errors import BadInput
from edge.fleet import manifests, menu_parts, trust
from edge.fleet.envelopes import Envelope, Purpose
from edge.fleet.manifests import ReleaseManifest
from edge.fleet.menu_parts import Edition
from edge.fleet.signing import SigningKey, public_half
from edge.importing import export
from edge.importing.orders.service import added_up
from edge.importing.orders.service import read as read_orders
from edge.importing.sessions import import_sessions
from edge.importing.tabular import writing
from edge.importing.tabular.options import Options
from edge.importing.weather import import_weather
from edge.insights.diners.visit_file import read_visits
from edge.insights.reviews.review_file import read_reviews
from edge.suggesting.model.bundle import BadBundle, Bundle
from edge.training.distributed.facts import read_stores
from tests.odd_values import with_one_odd_value
from tests.support import MEALS, ROOT, order, session, workbook

ORDERS = """Order,Date,Item,Size,SKU,Qty,Net sales,Discount,Tax,Status,Void,Time zone
1,2026-03-01 19:30,Burger,Large,007,2,12.00,1.00,0.50,paid,,Europe/London
1,2026-03-01 19:30,Cola,,008,1,4.00,,,paid,no,Europe/London
2,2026-03-25 20:00,Burger,Large,007,-1,12.00,,,refund,,
"""
TABLES = {
    "menu": MEALS,
    "orders": ORDERS,
    "weather": "Date,Weather,Temperature,Rain\n2026-03-01 19:00,rain,7.5,2\n20260302,,8,0\n",
    "visits": "Diner,Venue,Event,Rating,Count,Meal\na,1,visit,5,2,lunch\nb,2,view,4,1,tea\n",
    "reviews": "Restaurant,Review,Rating\nHeron,Lovely soup.,5\nNami,Cold fries.,1 star\n",
    "stores": "Store,Region,Time zone\nA,North,Europe/London\nB,South,\n",
}
ODD_CELLS = st.sampled_from(
    [
        *(
            "",
            " ",
            "-",
            "0",
            "-0",
            "-1",
            "1e400",
            "9" * 30,
            "0.0001",
            "1,234",
            "1.234,5",
            "NaN",
            "inf",
        ),
        *(
            "5E+17",
            "²",
            "٣",
            "1/2",
            "100%",
            "(3)",
            "£",
            "=1+1",
            "'",
            '"',
            "\0",
            "\n",
            ";",
            "x" * 300,
        ),
        *(
            "0001-01-01",
            "9999-12-31 23:59",
            "2026-02-30",
            "31/12/69",
            "24:00",
            "2026-03-29T01:30+99:00",
        ),
        *(
            "1970-01-01T00:00+14:00",
            "45000.5",
            "true",
            "null",
            "void",
            "Total",
            "[]",
            '["a"]',
            "A + B or",
        ),
    ]
) | st.text(max_size=8)
EDITS = st.lists(
    st.tuples(st.integers(0, 99), st.integers(0, 99), ODD_CELLS), min_size=1, max_size=3
)
FORMS = st.sampled_from(["csv", "csv", "jsonl", "xlsx", "cut", "zip"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
TILL_FILES = ROOT / "tests/fixtures/till-files"
REUSING = settings(suppress_health_check=list(HealthCheck))
KEY = SigningKey.from_private_bytes(bytes(32))


def spoilt(table, edits, form):
    rows = list(csv.reader(table.splitlines()))
    for row, column, cell in edits:
        rows[row % len(rows)][column % len(rows[0])] = cell
    if form == "xlsx":
        return workbook([["".join(filter(str.isprintable, cell)) for cell in row] for row in rows])
    if form == "jsonl":
        return "\n".join(json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:])
    csv.writer(text := io.StringIO()).writerows(rows)
    data = text.getvalue().encode()
    if form == "zip":
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("export.csv", data)
        return packed.getvalue()
    return data[: len(data) * (1 + edits[0][1]) // 100] if form == "cut" else data


@pytest.fixture
def readers(stocked, appliance):
    """By the name of their table, each with a sound file."""
    appliance.device("tablet").upload("sessions", session(covers=2, feedback={"food": 5}))
    appliance.device("board").upload("orders", order(weather="rain", temperature_c=7))
    appliance.stop()
    with stocked.db.read() as tx:
        exports, tables = export.Export(tx, None, None).tables(), dict(TABLES)
        for name, kind in (("sessions", "sessions"), ("export", "orders")):
            writing.write(text := io.StringIO(), exports[kind])
            tables[name] = text.getvalue()

    def from_a_file(read):
        return lambda content: read(stocked.file(content))

    readers = {
        "menu": partial(stocked.import_menu, dry_run=True),
        **dict.fromkeys(("orders", "export"), partial(stocked.import_orders, dry_run=True)),
        "sessions": from_a_file(
            partial(import_sessions, stocked.db, options=Options(), dry_run=True)
        ),
        "weather": from_a_file(partial(import_weather, stocked.db, dry_run=True)),
        "visits": from_a_file(read_visits),
        "reviews": from_a_file(read_reviews),
        "stores": from_a_file(read_stores),
    }
    return {name: (read, tables[name]) for name, read in readers.items()}


@pytest.mark.slow
def test_each_tills_layout_is_read_or_refused_when_a_cell_is_spoilt(office):
    files = sorted([*TILL_FILES.glob("*.csv"), sample.MENU])

    def check(path, edits):
        rows = path.read_text("utf-8-sig").replace(";", ",").splitlines()
        width = max(map(len, csv.reader(rows)))
        wide = "\n".join(
            row + "," * (width - len(cells))
            for row, cells in zip(rows, csv.reader(rows), strict=False)
        )
        for read in (partial(office.import_menu, dry_run=True), preview):
            with suppress(BadInput):
                read(spoilt(wide, edits, "csv"))
                were_read.add(path)

    def preview(content):
        return added_up(read_orders(office.db, office.file(content), Options()))

    were_read = set()
    for path in files:
        check(path, [])
    assert len(were_read) > len(files) / 2  # or every edit would meet the same refusal

    @settings(REUSING, max_examples=120)
    @given(st.sampled_from(files), EDITS)
    def check_spoilt(path, edits):
        check(path, edits)

    check_spoilt()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["orders.xls", "orders.ods", "clover-inventory.xlsx"])
def test_a_workbook_with_damaged_bytes_is_read_or_refused(office, name):
    dice, refusals = random.Random(0), 0
    for _ in range(6):
        content = bytearray((TILL_FILES / name).read_bytes())
        for place in dice.sample(range(len(content)), 20):
            content[place] = dice.randrange(256)
        try:
            read_orders(office.db, office.file(bytes(content)), Options())
        except BadInput:
            refusals += 1
    assert refusals


@pytest.mark.parametrize("name", [*TABLES, "sessions", "export"])
@pytest.mark.slow
def test_an_importer_reads_a_spoilt_table_or_says_why_not(readers, name):
    read, table = readers[name]
    assert read(table)

    @REUSING
    @given(EDITS, FORMS)
    def check(edits, form):
        try:
            read(spoilt(table, edits, form))
        except BadInput as error:
            assert "file.csv" in str(error)  # noqa: PT017 - reading it is as good

    check()


def with_one_value_changed(document, steps, value):
    if not (steps and isinstance(document, dict | list) and document):
        return value
    keys = list(document) if isinstance(document, dict) else range(len(document))
    changed, key = document.copy(), keys[steps[0] % len(keys)]
    changed[key] = with_one_value_changed(document[key], steps[1:], value)
    return changed


@given(st.lists(st.integers(0, 99), min_size=1, max_size=4), VALUES)
def test_a_bundle_with_any_value_in_its_manifest_is_read_or_refused(sample_bundle, steps, value):
    manifest = msgspec.to_builtins(
        msgspec.structs.replace(sample_bundle.manifest, baskets=((1, 2),))
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(
            "manifest.json",
            json.dumps(with_one_value_changed(json.loads(json.dumps(manifest)), steps, value)),
        )
        archive.writestr("model.onnx", b"graph")
    with suppress(BadBundle):
        assert Bundle.unpack(data.getvalue()).graph == b"graph"


@given(st.lists(st.integers(0, 99), max_size=2), VALUES)
def test_a_signed_release_or_rotation_with_any_value_gets_a_verdict(steps, value):
    known = trust.Trust(frozenset([public_half(KEY)]))

    def sealed(statement, purpose):
        changed = with_one_value_changed(json.loads(msgspec.json.encode(statement)), steps, value)
        return Envelope.seal(changed, purpose, KEY)

    release = msgspec.json.encode(sealed(ReleaseManifest.of(b"bundle", 2, 7), Purpose.RELEASE))
    newest, refusals = manifests.choose([release], known, "a", None)
    assert bool(newest) != bool(refusals)
    rotation = sealed(trust.KeyRotation("0" * 64, (), 0), Purpose.ROTATION)
    assert known.following(trust.chain_in(msgspec.json.encode([rotation]))).keys >= known.keys


def test_head_offices_dishes_with_any_value_make_a_menu_or_are_refused(heron):
    dishes, prices = menu_parts.dishes_and_prices(heron.menu())
    records, edition = menu_parts.unpack(dishes, list), SimpleNamespace(prices=prices)

    @REUSING
    @given(st.data())
    def check(data):
        with suppress(BadInput):
            assert Edition.menu(edition, menu_parts.pack(with_one_odd_value(data, records))).items

    check()
