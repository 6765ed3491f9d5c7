"""The manager's pages for the till's items and the cashier's tax."""

from tests.support import words_in

PAGE = "/console/till-items"


def test_today_leads_to_an_unmatched_item_which_is_answered_and_changed(board, manager, owner):
    name = '<b>BRGR</b> "XL"'
    board.put("/v1/lanes/1", order="1", lines=[{"plu": "17", "name": name, "price": 1200}])
    assert f"{name} PLU 17 · £12.00 {name} is Burger" in owner.text(PAGE)
    assert "1 of your till's items matches nothing" in owner.text("/console")
    for _ in range(2):
        assert "Nothing to match" in owner.submit(PAGE, plu="17", name=name, item="burger")
    assert "till's items match" not in owner.text("/console")
    assert owner.text("/console/changes").count("(PLU 17) is Burger") == 1

    (entry,) = manager.get("/v1/till-items")["items"]
    assert '<option value="burger" selected>' in owner.http.get(f"{PAGE}/one?id={entry['id']}").text
    assert "Choose a dish" in words_in(owner.post(PAGE, plu="17", name=name))
    owner.submit(PAGE, plu="17", name=name, item="burger", no_dish="true")
    assert board.get("/v1/lanes/1")["basket"] == []


def test_a_plu_can_be_given_to_a_dish_before_the_till_sends_it(board, owner):
    owner.submit(PAGE, plu=" 0500 ", item="shake")
    lines = [{"plu": 500, "name": "VAN SHK"}]
    assert board.put("/v1/lanes/1", order="1", lines=lines)["basket"] == ["shake"]


def test_the_tax_is_set_as_people_type_it(board, owner):
    assert board.get("/v1/tax") == {"rate": 0, "is_included": False}
    for typed, how, rate in (("8,875 %", "added", 8875), ("20", "included", 20_000)):
        owner.submit("/console/settings/tax", tax_percent=typed, tax_is=how)
        assert board.get("/v1/tax") == {"rate": rate, "is_included": how == "included"}
    refused = owner.post("/console/settings/tax", tax_percent="80")
    assert (refused.status_code, board.get("/v1/tax")["rate"]) == (422, 20_000)
    assert "from 8.875%, added to the prices to 20%, included" in owner.text("/console/changes")
