"""The owner's rules, on every path by which a dish can reach a screen."""

from itertools import count

import pytest

from edge.experiments.model.arms import BoardArm, MenuArm
from tests.support import MEALS, MENU, line, order, session, set_clock

SESSIONS = map(str, count(100))


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def shown(tablet, **query):
    return {item for items in tablet.poll(next(SESSIONS), **query)[1].values() for item in items}


def listed(client, query=""):
    categories = client.get(f"/v1/menu{query}")["categories"]
    return {item["id"] for c in categories for item in c["items"] if item["available"]}


def suggestable(board, **more):
    """Everything that the board will offer, found by putting each offer into the basket."""
    basket = []
    while offered := board.suggest(*basket, order=next(SESSIONS), **more)[1]:
        basket += offered
    return set(basket)


def test_sold_out_fries_take_their_sizes_and_the_meal_that_has_no_other_side(
    tablet, board, manager
):
    everything = shown(tablet)
    manager.set_available("fries", False)
    gone = {"fries", "fries-large", "wrap-meal"}
    assert shown(tablet) == listed(tablet) == everything - gone
    assert not suggestable(board) & gone
    manager.set_available("slaw", False)
    assert "burger-meal" not in shown(tablet)


@pytest.mark.parametrize("large", ["fries-large,Fries (Large)", "fries-large,Large Fries"])
def test_sizes_that_only_their_names_show_go_too(appliance, stocked, tablet, manager, large):
    stocked.import_menu(f"ID,Name,Price\nfries,Fries,3\n{large},4\nsweet,Sweet Potato Fries,4\n")
    manager.set_available("fries", False)
    assert shown(tablet) == {"sweet"}


def test_one_size_can_go_or_come_back_alone(tablet, manager):
    manager.set_available("fries-large", False)
    assert shown(tablet) & {"fries", "fries-large"} == {"fries"}
    manager.set_available("fries", False)
    manager.set_available("fries-large", True)
    assert shown(tablet) & {"fries", "fries-large"} == {"fries-large"}


@pytest.mark.parametrize(
    ("menu_arm", "board_arm"), list(zip([*MenuArm, "owner", "owner"], BoardArm, strict=True))
)
def test_a_shake_that_is_first_pinned_and_cached_is_gone_once_sold_out(
    tablet, board, manager, menu_arm, board_arm
):
    manager.put("/v1/experiments/menu", arms={menu_arm: 1})
    manager.put("/v1/experiments/board", arms={board_arm: 1})
    board.upload("orders", *(order(str(number), ["wrap", "shake"]) for number in range(20)))
    manager.patch("/v1/rules/items/shake", pin={"suggest": True})
    board.put("/v1/lanes/1", order="50", basket=["wrap"])
    assert tablet.poll()[1]["drinks"][0] == "shake"
    assert board.suggest("wrap", order="50")[1][:1] == ([] if board_arm == "none" else ["shake"])
    polls = {"/v1/sequence?session=1": tablet, "/v1/lanes/1": board}
    cached = {path: client.http.get(path) for path, client in polls.items()}

    manager.set_available("shake", False)
    for path, old in cached.items():
        new = polls[path].http.get(path, headers={"If-None-Match": old.headers["ETag"]})
        assert new.status_code == (200 if "shake" in old.text else 304)
        assert "shake" not in new.text
    assert "shake" not in {*board.suggest("wrap", order="50")[1], *shown(tablet)}


def test_with_nothing_eligible_the_answer_is_an_empty_list(board, manager):
    for category in ("meals", "mains", "sides"):
        manager.patch(f"/v1/rules/categories/{category}", never_suggest=True)
    assert board.suggest()[1] == ["cola"]  # the shake is also listed under sides
    manager.patch("/v1/rules/items/cola", never_suggest=True)
    assert board.suggest() == ("none", [])
    assert "cola" in listed(board)


def test_a_guest_who_excludes_peanut_sees_no_dish_whose_allergens_are_unknown(tablet, board):
    hidden = {"satay", "wrap", "wrap-meal"}
    safe = shown(tablet) - hidden
    assert shown(tablet, exclude="peanut") == listed(tablet, "?exclude=Peanuts") == safe
    assert not suggestable(board, exclude=["peanut"]) & hidden
    offer = board.put("/v1/lanes/1", order="1", basket=[], exclude=["peanut", "gluten"])
    assert [item["id"] for item in offer["suggestions"]["items"]] == ["fries", "slaw", "shake"]
    assert listed(tablet, "?exclude=peanut&exclude=milk") == listed(tablet, "?exclude=milk,peanut")


def test_a_filter_can_be_set_and_lifted_within_a_session(tablet):
    whole = tablet.http.get("/v1/sequence?session=1")
    etag = {"If-None-Match": whole.headers["ETag"]}
    assert (
        "satay" not in tablet.http.get("/v1/sequence?session=1&exclude=peanut", headers=etag).text
    )
    assert tablet.get("/v1/sequence?session=1") == whole.json


def test_penut_is_an_error_and_so_is_a_misspelt_filter(manager):
    responses = [
        manager.http.get("/v1/sequence?session=1&exclude=penut"),
        manager.http.get("/v1/menu?exclude=milk,penut"),
        manager.http.post(
            "/v1/suggestions", json={"order": "1", "basket": [], "exclude": ["penut"]}
        ),
        manager.http.put("/v1/lanes/1", json={"order": "1", "basket": [], "exclude": ["penut"]}),
        manager.http.get("/v1/sequence?session=1&exlude=peanut"),
    ]
    found = [(response.status_code, response.json["error"]["field"]) for response in responses]
    assert found == [(422, "exclude")] * 4 + [(422, "exlude")]


def test_a_dish_in_two_categories_has_a_position_in_each_and_its_sale_counts_once(tablet, manager):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    id, categories = tablet.poll()
    assert [name for name, items in categories.items() if "shake" in items] == ["sides", "drinks"]
    tablet.upload("sessions", session("1", id, [line("shake")]))
    assert manager.totals("sessions") == (1, 500)
    dishes = manager.get("/v1/correlations")["dishes"]
    assert [d["category"] for d in dishes if d["item"] == "shake" and d["sessions"]] == [
        "sides",
        "drinks",
    ]


def test_a_meal_is_900_and_the_board_does_not_offer_its_parts(board, manager):
    assert board.suggest("burger-meal", "wrap-meal", "satay")[1] == ["shake"]
    board.upload("orders", order("1", ["burger-meal"]))
    assert manager.totals("orders") == (1, 900)


@pytest.mark.parametrize(
    ("at", "is_open"),
    [("09T21:59", False), ("09T22:00", True), ("10T01:30", True), ("09T01:30", False)],
    ids=["Friday 21:59", "Friday 22:00", "Saturday 01:30", "Friday 01:30"],
)
def test_a_late_menu_belongs_to_the_day_on_which_it_opens(
    tablet, board, manager, monkeypatch, at, is_open
):
    manager.patch("/v1/rules/items/satay", hours=["Fri 22:00-02:00"])
    assert ("satay" in suggestable(board, at=f"2026-01-{at}")) == is_open
    set_clock(monkeypatch, f"2026-01-{at}+00:00")
    assert ("satay" in shown(tablet)) == ("satay" in listed(tablet)) == is_open


@pytest.mark.parametrize(("day", "utc_hour"), [("2026-03-29", 5), ("2026-10-25", 6)])
def test_breakfast_starts_at_six_on_both_clock_change_days(
    tablet, manager, monkeypatch, day, utc_hour
):
    manager.patch("/v1/rules/categories/mains", hours=["06:00-11:00"])
    set_clock(monkeypatch, f"{day}T0{utc_hour - 1}:59:59+00:00")
    assert tablet.poll()[1]["mains"] == []
    set_clock(monkeypatch, f"{day}T0{utc_hour}:00:00+00:00")
    assert len(tablet.poll()[1]["mains"]) == 3


def test_a_closed_category_hides_a_dish_only_there(tablet, manager, monkeypatch):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    manager.patch("/v1/rules/categories/drinks", hours=["Sun"])
    set_clock(monkeypatch, "2026-01-09T12:00+00:00")
    id, categories = tablet.poll()
    assert (categories["drinks"], "shake" in categories["sides"]) == ([], True)
    assert categories["meals"] == []  # each comes with a cola
    tablet.upload("sessions", session("1", id))
    dishes = manager.get("/v1/correlations")["dishes"]
    assert [d["sessions"] for d in dishes if d["item"] == "shake"] == [1, 0]


def test_sold_out_for_today_ends_with_the_business_day_and_the_other_kind_does_not(
    start, stocked, monkeypatch
):
    set_clock(monkeypatch, "2026-01-09T23:00+00:00")
    staff = start().device("staff")
    staff.put("/v1/items/satay/availability", available=False, until="next_day")
    staff.set_available("slaw", False)
    for at, missing in (("10T03:59", {"satay", "slaw"}), ("10T04:00", {"slaw"})):
        set_clock(monkeypatch, f"2026-01-{at}+00:00")
        assert {"satay", "slaw"} - listed(start().device("staff")) == missing


@pytest.mark.parametrize("arm", MenuArm)
def test_a_pin_holds_in_every_arm_until_its_last_day_is_over(start, stocked, monkeypatch, arm):
    set_clock(monkeypatch, "2026-01-10T03:00+00:00")
    manager = start().device("manager")
    manager.put("/v1/experiments/menu", arms={arm: 1})
    manager.patch("/v1/rules/items/burger", pin={"position": 2, "until": "2026-01-09"})
    assert {manager.poll(str(n))[1]["mains"][1] for n in range(20)} == {"burger"}
    set_clock(monkeypatch, "2026-01-10T04:00+00:00")
    manager = start().device("manager")
    assert {manager.poll(str(n))[1]["mains"][1] for n in range(20, 50)} != {"burger"}
    assert manager.get("/v1/rules")["items"] == {}
    late = manager.http.patch("/v1/rules/items/burger", json={"pin": {"until": "2026-01-09"}})
    assert (late.status_code, late.json["error"]["field"]) == (422, "pin.until")


def test_what_the_owner_placed_is_left_out_of_correlations_and_explained(tablet, manager):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    manager.patch("/v1/rules/items/satay", pin={})
    manager.patch("/v1/rules/categories/sides", fixed=True)
    for number in map(str, range(10)):
        id, categories = tablet.poll(number)
        assert categories["sides"] == ["fries", "fries-large", "slaw", "shake"]
        tablet.upload("sessions", session(number, id))
    dishes = manager.get("/v1/correlations")["dishes"]
    left_out = [dish["item"] for dish in dishes if not dish["sessions"]]
    assert left_out == ["satay", "fries", "fries-large", "slaw", "shake"]
    placed = {d["item"]: d for d in manager.get("/v1/placements")["dishes"]}
    assert (placed["satay"]["position"], placed["satay"]["reason"]) == (1, "Pinned.")
    assert "your order" in placed["slaw"]["reason"]


def test_one_switch_gives_the_owners_order_and_keeps_those_sessions_out_of_the_verdict(
    tablet, manager
):
    manager.put("/v1/experiments/menu", arms={"owner": 1, "correlation": 99})
    assert manager.patch("/v1/rules", owners_order=True)["owners_order"]
    for number in map(str, range(10)):
        id, categories = tablet.poll(number)
        assert categories["mains"] == ["burger", "wrap", "satay"]
        tablet.upload("sessions", session(number, id))
    verdict = manager.get("/v1/experiments/menu/verdict")
    assert (verdict["count"], manager.totals("sessions")[0]) == (0, 10)
    assert "switched on" in " ".join(verdict["warnings"])
    manager.patch("/v1/rules", owners_order=False)
    assert len({tuple(tablet.poll(str(n))[1]["mains"]) for n in range(10, 40)}) > 1
    assert manager.get("/v1/experiments/menu/verdict")["period"] == verdict["period"]


def test_rules_follow_a_renamed_category_and_new_ids_and_outlast_an_absence(
    appliance, stocked, manager
):
    manager.patch("/v1/rules/items/burger", never_suggest=True)
    manager.patch("/v1/rules/categories/mains", fixed=True)
    manager.patch("/v1/rules/items/satay", never_suggest=True)
    stocked.import_menu("SKU,Category,Name,Price\n1,Plates,Burger,9\n2,Plates,Wrap,8\n")
    appliance.snapshots.refresh()
    assert "plates" in manager.get("/v1/rules")["categories"]
    assert manager.get("/v1/rules")["items"]["1"] == {"never_suggest": True}
    stocked.import_menu(MEALS)
    appliance.snapshots.refresh()
    assert "satay" in listed(manager)
    assert manager.get("/v1/rules")["items"]["satay"] == {"never_suggest": True}


def test_changes_are_logged_once_with_who_made_them(appliance, stocked, manager):
    for _ in range(2):
        appliance.device("staff", "bar-phone").set_available("cola", False)
    manager.patch("/v1/rules/categories/mains", hours=["fri 10pm-2am"])
    manager.http.patch("/v1/rules/categories/mains", json={"hours": ["soon"], "fixed": True})
    stocked.import_menu(MENU)
    log = manager.get("/v1/changes")["changes"]
    assert [(change["who"], change["what"]) for change in log[:3]] == [
        ("owner", "Imported the menu file.csv: 3 new, 5 taken off, 0 at a new price."),
        ("manager", "Category Mains: on sale Fri 22:00-02:00."),
        ("bar-phone", "Cola: sold out until further notice."),
    ]
    assert manager.get(f"/v1/changes?before={log[2]['serial']}")["changes"] == log[3:] == log[-1:]


def test_new_sizes_and_split_categories_keep_the_rules(appliance, stocked, manager, monkeypatch):
    set_clock(monkeypatch, "2026-01-09T19:00+00:00")
    stocked.import_menu("ID,Category,Name,Price\n1,Bar,Wine,5\n2,Early,Egg,3\n3,Early,Oats,3\n")
    manager.set_available("1", False)
    manager.patch("/v1/rules/categories/early", hours=["06:00-11:00"])
    bar = "ID,Category,Name,Size,Price\n1,Bar,Wine,Small,5\n4,Bar,Wine,Large,7\n5,Bar,Ale,,4\n"
    for rows in ("", "2,Hot,Egg,,3\n3,Cold,Oats,,3\n"):
        stocked.import_menu(bar + rows)
        appliance.snapshots.refresh()
        assert listed(manager) == {"5"}
