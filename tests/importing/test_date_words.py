"""Dates in other languages."""

from array import array
from datetime import UTC, datetime
from pathlib import Path

import pytest
from babel.dates import format_date, format_time

from edge.db import restaurant
from edge.importing.tabular.dates import read_times
from edge.importing.tabular.options import Options
from edge.importing.tabular.table import Table
from tests.insights.refusals import refused

LOCALES = "ar de_AT el es_MX fi fr hi hr id it ja ko nl pl pt ru sv tr uk vi zh"


@pytest.fixture
def read(office):
    with office.db.read() as tx:
        settings = restaurant.settings(tx)

    def read(*cells, **options):
        rows = array("I", range(2, len(cells) + 2))
        options = Options(timezone="UTC", **options)
        table = Table(Path("f.csv"), options, {"date": "Date"}, [], {"date": list(cells)}, rows)
        return [datetime.fromtimestamp(at, UTC) for at in read_times(table, settings).at]

    return read


def test_what_babel_writes_is_read_back(read):
    moments = [datetime(2026, month, 13, 2 * month - 1, 30, tzinfo=UTC) for month in range(1, 13)]
    for locale in LOCALES.split():
        for width in ("long", "full"):
            cells = [
                f"{format_date(at, width, locale)} {format_time(at, 'h:mm a', locale=locale)}"
                for at in moments
            ]
            assert read(*cells) == moments, cells


def test_dates_as_tills_write_them(read):
    for cell in (
        *(
            "13/03/2026 7:30 p. m.",
            "13/3/26 07:30 p.m.",
            "mar, 13 mar 2026 de 19:30",
            "13-MRZ-26 19:30",
        ),
        *("13. März 2026 um 19:30 Uhr", "2026. 3. 13. 오후 7:30", "2026/3/13 下午 07:30:00"),
        *("13 mars 2026 à 19:30", "13 de marco de 2026 20:30 +01:00", "13 mrt. 2026 19.30"),
    ):
        assert read(cell) == [datetime(2026, 3, 13, 19, 30, tzinfo=UTC)], cell


def test_a_name_that_is_two_months_is_asked_about(read):
    cell = "13 listopada 2026 19:30"
    with refused(
        r"row 2: .* Oct .* Croatian \(hr\) and .* Nov .* Polish \(pl\).*; pass --language"
    ):
        read(cell)
    assert [read(cell, language=code)[0].month for code in ("hr", "pl")] == [10, 11]
    assert read(cell, "2 grudnia 2026 12:00")[0].month == 11


def test_an_unknown_word_is_not_dropped(read):
    for cell in ("13/03/2026 7:30 xyzzy", "13 juillet 2026 19:30 EST"):
        with refused("row 2"):
            read(cell)
