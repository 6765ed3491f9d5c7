"""What matches nothing keeps its money, is mapped once, and counts once against an export."""

import msgspec
import pytest

from edge.lanes import sql
from edge.lanes.model.lines import TillLine, sold_lines
from tests.support import MENU, line

SHORT = TillLine(plu="0017", name="BRGR  ", price=1200)
COLA = TillLine(name="Cola", price=400)


def sell(board, number, *lines, minute=0):
    record = {"id": number, "at": f"2026-01-13T12:{minute:02}:00", "lines": sold_lines(lines)}
    return board.upload("orders", msgspec.to_builtins(record))


def say(manager, item, plu="17", name="BRGR"):
    return manager.put("/v1/till-items", plu=plu, name=name, item=item)["items"]


def listed(manager, *keys):
    return [tuple(map(entry.get, keys)) for entry in manager.get("/v1/till-items")["items"]]


def sold(office):
    return office.rows("SELECT item, amount FROM order_lines ORDER BY serial, line")


def counted(office):
    """The orders, their money, and the records that are held back."""
    held = "SELECT count(*) FROM order_copies WHERE doubt NOT NULL"
    return office.rows(f"SELECT count(*), sum(revenue), ({held}) FROM booked_orders")[0]


def export(name, number="1"):
    rows = f"{number},2026-01-13 12:00,{name},12.00\n{number},2026-01-13 12:00,Cola,4.00\n"
    return "Order,Date,Item,Price\n" + rows


def test_an_unmatched_line_is_listed_through_a_restart_and_mapped_at_once(appliance, start):
    lines = [{"plu": "0017", "name": "BRGR", "price": 1200}, {"name": "10% OFF", "price": -120}]
    appliance.device("board").put("/v1/lanes/1", order="1", lines=lines)
    manager = start().device("manager")
    assert listed(manager, "plu", "name", "price", "state", "proposals") == [
        ("0017", "BRGR", 1200, "waiting", ["burger"])
    ]
    manager.put("/v1/lanes/1", order="1", lines=lines)
    for item, name, state in (
        ("burger", "Burger", "mapped"),
        ("wrap", "Wrap", "mapped"),
        (None, "BRGR", "ignored"),
    ):
        (entry,) = say(manager, item)
        shown = manager.get("/v1/lanes/1")["lines"][0]
        assert (shown["item"], shown["name"], entry["state"]) == (item, name, state)
    assert manager.call("DELETE", f"/v1/till-items/{entry['id']}", None) == {"items": []}
    assert manager.http.put("/v1/till-items", json={"name": "X", "item": "no"}).status_code == 404
    assert manager.http.put("/v1/till-items", json={"item": "cola"}).status_code == 422


def test_an_unmatched_line_keeps_its_money_and_becomes_the_dishs(board, manager, office, appliance):
    assert sell(board, "1", SHORT, COLA, TillLine(name="BAG")) == ["stored"]
    assert sold(office) == [("brgr.till", 1200), ("cola", 400), ("bag.till", 0)]
    assert listed(manager, "name", "sold") == [("BAG", 1), ("BRGR", 1)]
    say(manager, "burger")
    appliance.runtime.run_until_idle()
    assert sell(board, "1", SHORT, COLA, TillLine(name="BAG")) == ["duplicate"]
    say(manager, "wrap")
    sell(board, "2", SHORT, minute=30)
    assert sold(office) == [("burger", 1200), ("cola", 400), ("bag.till", 0), ("wrap", 1200)]


@pytest.mark.parametrize("exported_name", ["BRGR", "Burger"])
@pytest.mark.parametrize("steps", ["se", "es", "sme", "mse", "sem", "esm", "ems"])
def test_a_sale_counts_once_whenever_it_is_mapped_and_exported(
    board, manager, office, appliance, steps, exported_name
):
    does = {
        "s": lambda: sell(board, "1", SHORT, COLA),
        "m": lambda: say(manager, "burger"),
        "e": lambda: office.import_orders(export(exported_name)),
    }
    for step in steps:
        does[step]()
        appliance.runtime.run_until_idle()
    assert counted(office) == (1, 1600, 0)
    office.import_orders(export(exported_name) + "\n")
    assert counted(office) == (1, 1600, 0)


def test_an_export_with_other_numbers_finds_an_order_from_before_the_mapping(
    board, manager, office
):
    sell(board, "1", SHORT, COLA)
    say(manager, "burger")
    office.import_orders(export("Burger", number="9f3a7c21e0b45d68"))
    assert counted(office)[:2] == (1, 1600)


def test_an_export_without_plus_is_read_as_the_lane_read_its_names(board, office):
    sell(board, "1", TillLine(plu="burger", name="BRGR", price=1200), COLA)
    office.import_orders(export("BRGR"))
    assert counted(office) == (1, 1600, 0)


def test_another_dish_at_the_same_price_is_still_held_back(board, office):
    sell(board, "1", TillLine(name="Burger", price=1200), TillLine(name="SODA", price=400))
    office.import_orders(export("Steak"))
    assert counted(office) == (1, 1600, 1)


def test_two_plus_with_one_name_give_their_sales_to_neither_dish_alone(board, manager, office):
    sell(board, "1", SHORT, TillLine(plu="18", name="BRGR", price=800))
    say(manager, "burger")
    say(manager, "wrap", plu="18")
    assert sold(office) == [("brgr.till", 1200), ("brgr.till", 800)]


def test_a_mapping_follows_its_dish_to_a_new_id_and_waits_while_it_is_gone(
    manager, office, appliance
):
    say(manager, "burger")
    office.import_menu("Name,Price,PLU\nBurger,12.00,900\nCola,4.00,901\n")
    appliance.runtime.run_until_idle()
    assert listed(manager, "state", "item") == [("mapped", "900")]
    manager.call("DELETE", "/v1/items/900", None)
    assert listed(manager, "state", "item") == [("waiting", None)]


def test_a_dish_that_joins_the_menu_under_the_tills_name_gets_its_sales(board, manager, office):
    sell(board, "1", TillLine(name="PIE", price=600))
    office.import_menu(MENU + "Mains,Pie,6.00\n")
    assert sold(office) == [("pie", 600)]


def test_the_list_is_bounded_and_keeps_what_was_sold_or_mapped(board, manager, monkeypatch):
    monkeypatch.setattr(sql, "MOST_SEEN", 3)
    say(manager, None, name="BAG")
    sell(board, "1", SHORT)
    for number in range(3):
        board.put("/v1/lanes/1", order="2", basket=[f"Open {number} {n}" for n in range(9)])
        names = [name for (name,) in listed(manager, "name")]
    assert (len(names), {"BAG", "BRGR"} <= set(names)) == (4, True)


def test_a_wrong_answer_can_be_put_right_and_the_dish_keeps_its_own_sales(
    board, manager, owner, office
):
    sell(board, "1", SHORT, TillLine(name="Wrap", price=800))
    say(manager, "wrap")
    sell(board, "2", COLA, SHORT, minute=30)
    office.import_orders(export("BRGR", "2").replace("12:00", "12:30"))
    (entry,) = manager.get("/v1/till-items")["items"]
    assert "Correct its earlier sales" in owner.text(f"/console/till-items/one?id={entry['id']}")
    for answer, id in (({"no_dish": "true"}, "brgr.till"), ({"item": "burger"}, "burger")):
        owner.submit("/console/till-items", plu="17", name="BRGR", corrects="true", **answer)
        assert sold(office) == [(id, 1200), ("wrap", 800), ("cola", 400), (id, 1200)]
    office.import_orders(export("BRGR", "2").replace("12:00", "12:30") + "\n")
    assert counted(office) == (2, 3600, 0)


@pytest.mark.parametrize("is_imported_first", [False, True])
def test_a_name_that_is_sent_as_an_id_counts_once_with_the_export(board, office, is_imported_first):
    if is_imported_first:
        office.import_orders(export("Texan Burger"))
    lines = [line("Texan Burger", price=1200), line("Cola", price=400)]
    board.upload("orders", {"id": "1", "at": "2026-01-13T12:00:00", "lines": lines})
    office.import_orders(export("Texan Burger") + "\n")
    assert counted(office) == (1, 1600, 0)


@pytest.mark.parametrize("is_imported_first", [False, True])
@pytest.mark.parametrize(("price", "held"), [(333, 0), (332, 1)])
def test_a_rounded_unit_price_is_no_dispute(board, office, is_imported_first, price, held):
    rows = "Order,Date,Item,Qty,Net Price\n1,2026-01-13 12:00,Fries,3,10.00\n"
    if is_imported_first:
        office.import_orders(rows)
    lines = [line("fries", 3, price)]
    board.upload("orders", {"id": "1", "at": "2026-01-13T12:00", "lines": lines})
    office.import_orders(rows + "\n")
    assert counted(office)[::2] == (1, held)
    assert held or counted(office)[1] == 1000


def test_a_menu_files_plus_match_beside_its_skus(board, manager, office, appliance):
    def matches(rows):
        office.import_menu("Name,Price,SKU,PLU\n" + rows)
        appliance.runtime.run_until_idle()
        lines = [{"plu": plu, "name": "X"} for plu in (17, 18, 19)]
        return [n["item"] for n in board.put("/v1/lanes/1", order="1", lines=lines)["lines"]]

    sell(board, "1", SHORT)
    assert matches("Burger,12,B,017\nCola,4,17,18\nPie,6,P,\n") == ["B", "17", None]
    assert sold(office) == [("B", 1200)]
    say(manager, "P", name=None)
    assert matches("Burger,12,B,17\nCola,4,17,19\nPie,6,P,\n") == ["P", None, "17"]
    assert matches("Burger,12,B,18\nCola,4,17,18\nPie,6,P,\n") == ["P", None, None]
