import pytest

from tests.importing.links.square import Square
from tests.importing.links.toast import Toast

only_square = pytest.mark.parametrize("till", [Square], indirect=True)
only_toast = pytest.mark.parametrize("till", [Toast], indirect=True)


def booked(office):
    """Orders, and net sales."""
    sql = """SELECT count(*) FILTER (WHERE NOT is_refund), coalesce(sum(revenue), 0)
             FROM booked_orders WHERE NOT abandoned"""
    return office.rows(sql)[0]


def held(office):
    return office.rows("SELECT count(*) FROM booked_order_copies WHERE doubt NOT NULL")[0][0]


def adds_nothing(office, export):
    before, report = booked(office), office.import_orders(export)
    assert report.already_stored > 0
    assert (report.added, report.added_refunds, report.corrected, held(office)) == (0, 0, 0, 0)
    assert booked(office) == before
