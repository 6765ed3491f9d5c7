from collections import Counter

import pytest

from edge.db import Db
from tests.support import EXTRAS, MAINS, MENU, eventually, session

OWNERS = {"mains": MAINS, "extras": EXTRAS}


@pytest.fixture
def shuffling(manager):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})


def test_the_menu_is_in_the_owners_order(tablet):
    menu = tablet.get("/v1/menu")
    assert menu["currency"] == "GBP"
    assert {c["id"]: [item["id"] for item in c["items"]] for c in menu["categories"]} == OWNERS
    burger = {"id": "burger", "name": "Burger", "price": 1200, "available": True}
    assert menu["categories"][0]["items"][0] == burger


def test_the_owner_arm_serves_the_owners_order(tablet, manager):
    manager.put("/v1/experiments/menu", arms={"owner": 1})
    assert all(tablet.poll(number)[1] == OWNERS for number in range(10))


@pytest.mark.slow
def test_arms_follow_their_shares_and_answers_do_not_reveal_them(tablet, manager, stocked):
    answer = manager.put("/v1/experiments/menu", arms={"owner": 30, "correlation": 70})
    assert answer["arms"] == {"owner": 0.3, "correlation": 0.7}
    responses = [tablet.http.get(f"/v1/sequence?session={number}") for number in range(400)]
    assert 70 < Counter(stocked.rows("SELECT arm FROM sequences"))["owner",] < 170
    assert len({response.json["sequence_id"] for response in responses}) == 400
    assert len({(len(r.data), len(r.headers["ETag"]), *r.json) for r in responses}) == 1


@pytest.mark.usefixtures("shuffling")
def test_the_first_poll_holds_through_new_settings_a_new_menu_and_a_restart(
    tablet, manager, stocked, start
):
    first = tablet.poll()
    manager.put("/v1/experiments/menu", arms={"owner": 1})
    stocked.import_menu(MENU + "Mains,Pie,9\n")
    eventually(lambda: "pie" in str(tablet.get("/v1/menu")))
    assert tablet.poll() == first
    assert start().device("tablet").poll() == first


def test_a_session_id_belongs_to_its_device(appliance, tablet):
    assert tablet.poll()[0] != appliance.device("tablet", "other").poll()[0]


def test_a_repeated_poll_is_a_304_and_writes_nothing(tablet, stocked):
    etag = tablet.http.get("/v1/sequence?session=1").headers["ETag"]
    log = stocked.folder / "maitre.db-wal"
    before = log.read_bytes()
    for sent in (etag, f"W/{etag}", f'"other", {etag}'):
        again = tablet.http.get("/v1/sequence?session=1", headers={"If-None-Match": sent})
        assert (again.status_code, again.data, again.headers["ETag"]) == (304, b"", etag)
    assert log.read_bytes() == before


@pytest.mark.usefixtures("shuffling")
def test_a_sold_out_dish_leaves_and_comes_back_to_its_place(appliance, tablet):
    staff, (id, before) = appliance.device("staff"), tablet.poll()
    paths = ("/v1/sequence?session=1", "/v1/menu")
    etags = [tablet.http.get(path).headers["ETag"] for path in paths]
    staff.set_available("wrap", False)
    for path, etag in zip(paths, etags, strict=True):
        assert tablet.http.get(path, headers={"If-None-Match": etag}).status_code == 200
    assert tablet.poll() == (id, before | {"mains": [d for d in before["mains"] if d != "wrap"]})
    assert "wrap" not in tablet.poll("later")[1]["mains"]
    staff.set_available("wrap", True)
    assert tablet.poll() == (id, before)
    assert "wrap" in tablet.poll("later")[1]["mains"]


def test_sold_out_outlasts_a_new_menu_and_a_restart(manager, stocked, start):
    manager.set_available("cola", False)
    stocked.import_menu(MENU.replace("Extras,Shake,5.00\n", ""))
    assert start().device("tablet").poll()[1]["extras"] == ["fries"]


def test_an_id_with_a_slash_can_be_sold_out(office, start):
    office.import_menu("SKU,Name,Price\nA/1,Tea,1\nB,Bun,1\n")
    manager = start().device("manager")
    manager.set_available("A%2F1", False)
    assert manager.poll()[1] == {"menu": ["B"]}


def test_a_poll_before_there_is_a_menu_fixes_nothing(office, start):
    tablet = start().device("tablet")
    assert tablet.poll() == (None, {})
    office.import_menu()
    assert eventually(lambda: tablet.poll()[0])


@pytest.mark.slow
def test_a_first_poll_answers_while_an_import_holds_the_database(tablet, stocked):
    with Db(stocked.folder) as other, other.write():
        id, shown = tablet.poll()
        assert tablet.poll() == (id, shown)
    assert tablet.results("sessions", session("1", id)) == [{"id": "1", "status": "stored"}]
    assert stocked.rows("SELECT id FROM sequences") == [(id,)]


def test_sending_the_same_experiment_again_starts_no_new_period(manager, stocked):
    for arms in ({"owner": 1, "correlation": 3}, {"owner": 25, "correlation": 75}):
        manager.put("/v1/experiments/menu", arms=arms, target="duration")
    assert stocked.rows("SELECT count(*) FROM periods WHERE surface = 'menu'") == [(2,)]
    assert manager.get("/v1/experiments/menu")["goal"] == "minimise"
