"""A summary may cross from a job's process, so it holds only plain values."""

import msgspec
import pytest

from edge.cli.messages import worded
from edge.core.errors import BadRow
from edge.importing import weather
from edge.importing.menu import summaries
from edge.importing.orders import service
from edge.importing.tabular.options import Discounts
from tests.support import workbook

ORDERS = "Order,Date,Item,Price,Location\n1,2026-07-13,Pie,3,Quay\n2,2026-07-13,Pie,-3,Market\n"


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_summary_is_json_and_only_the_command_line_adds_flags(stocked, dry_run):
    menu = workbook([["Name", "Price", "Cost", "Photo"], ["Tea", 1, 2, "gone.jpg"]])
    readings = stocked.file("date,temp,rain\n2026-07-13,20,5\n")
    found = weather.summary(weather.import_weather(stocked.db, readings, dry_run=dry_run))
    found += service.summary(stocked.import_orders(ORDERS, dry_run))
    found += summaries.summary(stocked.import_menu(menu, dry_run))
    codes = [note["code"] for note in msgspec.json.decode(msgspec.json.encode(found))]
    assert {"temperatures", "all_locations_sales", "photos_not_read", "menu_saved"} <= set(codes)
    assert codes.count("dry_run") == 3 * dry_run
    assert "--" not in " ".join(map(str, found))
    assert "pass --location with one of 'Quay', 'Market'" in " ".join(map(worded, found))


def test_a_question_carries_its_choices(office):
    with pytest.raises(BadRow) as raised:
        office.import_menu("Name,Price,Enabled A,Price A,Enabled B,Price B\nTea,1,Y,2,Y,3\n")
    assert raised.value.problem.params["ask"].params["listed"].params["names"] == ["A", "B"]


def test_an_orders_discount_is_shared_out_as_version_0_1_0_stored_it(office):
    rows = "".join(f"1,{item},1.00,1.00\n" for item in ("Pie", "Tea", "Jam"))
    report = office.import_orders(
        f"Order,Item,Unit price,Discount\n{rows}", discounts=Discounts.PER_ORDER
    )
    assert [line.amount for line in next(iter(report.file.orders)).lines] == [67, 66, 67]
