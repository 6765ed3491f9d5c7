import json
import random
import re
from datetime import timedelta

import pytest

from edge.core.errors import TryAgain
from edge.core.settings import now
from tests.support import EXTRAS, MAINS, eventually, line, maitre, order, session

OWNERS = {"mains": MAINS, "extras": EXTRAS}


def verdict(manager, surface="menu", query=""):
    found = manager.get(f"/v1/experiments/{surface}/verdict{query}")
    return found, {arm["arm"]: arm for arm in found["arms"]}


def seat(tablet, office, count, choice_pays, prefix="s", **more):
    """A month of parties, whose tabs depend on their arm and on nothing that they were shown."""
    dice, ids = random.Random(prefix), [tablet.poll(f"{prefix}{n}")[0] for n in range(count)]
    arms, records = dict(office.rows("SELECT id, arm FROM sequences")), []
    for number, id in enumerate(ids):
        price = round(dice.gauss(2000, 100) * (choice_pays if arms[id] == "choice" else 1))
        at = (now() - timedelta(days=number % 30)).isoformat()
        lines = [line("burger", price=price)]
        records.append(session(f"{prefix}{number}", id, lines, started_at=at, **more))
    assert set(tablet.upload("sessions", *records)) == {"stored"}
    return records


def drive(board, count, model_pays, prefix="", ask=None, **more):
    dice, records = random.Random(prefix), []
    for number in range(count):
        source = (ask or (lambda id: board.suggest(order=id)[0]))(f"{prefix}{number}")
        price = round(dice.gauss(900, 50) * (1 if source == "none" else model_pays))
        records.append({"id": f"{prefix}{number}", "lines": [line("burger", price=price)]} | more)
    return records


@pytest.fixture
def two_board_arms(manager):
    manager.put("/v1/experiments/board", arms={"none": 1, "model": 1})


def test_a_new_restaurant_has_the_default_arms_and_nothing_to_say_yet(tmp_path):
    maitre("init", "--currency", "GBP", "--timezone", "UTC", "--data", tmp_path)
    found = json.loads(maitre("report", "--json", "--data", tmp_path).stdout)
    assert {surface: {a["arm"]: a["share"] for a in v["arms"]} for surface, v in found.items()} == {
        "menu": {"owner": 0.3, "correlation": 0.2, "choice": 0.5},
        "board": {"none": 0.2, "uplift": 0.8},
    }
    assert "0 sessions" in maitre("report", "--data", tmp_path).stdout
    assert "no period 9" in maitre("report", "--period", 9, "--data", tmp_path, check=False).stderr


@pytest.mark.slow
def test_a_winner_is_named_priced_and_offered_more_sessions(tablet, manager, stocked):
    manager.put(
        "/v1/experiments/menu", arms={"owner": 3, "correlation": 2, "choice": 5}, max_move=9
    )
    seat(tablet, stocked, 480, choice_pays=1.2, feedback={"food": 4, "menu": 5})
    tablet.upload("sessions", session("offline"))
    found, arms = verdict(manager)
    assert (found["count"], found["a_day"], found["winner"]) == (
        480,
        pytest.approx(16, 0.05),
        "choice",
    )
    assert arms["choice"]["money_a_month"]["estimate"] == pytest.approx(400 * 16 * 30.4, 0.2)
    stars = next(g for g in arms["choice"]["guardrails"] if g["measure"] == "feedback")
    assert (stars["lift"]["control"], stars["worse"]) == (pytest.approx(4.5), False)
    assert arms["owner"]["coverage"] | {"of": 0} == {"of": 0, "featured": 2 / 8, "sold": 1 / 8}
    assert arms["correlation"]["coverage"]["featured"] == 1

    data = "--data", stocked.folder
    assert json.loads(maitre("report", "--json", *data).stdout)["menu"] == found
    said = " ".join(maitre("report", *data).stdout.split())
    assert arms["choice"]["summary"] in said
    offer = json.loads(re.search("{.*}", said)[0])
    assert offer == found["offer"] == found["settings"] | {"arms": {"owner": 0.1, "choice": 0.9}}

    assert manager.put("/v1/experiments/menu", **offer)["max_move"] == 9
    period = found["period"]
    assert (verdict(manager)[0]["count"], verdict(manager)[0]["previous_period"]) == (0, period)
    earlier = verdict(manager, query=f"?period={period}")[0]
    assert (earlier["winner"], earlier["offer"], bool(earlier["ended_at"])) == (
        "choice",
        None,
        True,
    )


@pytest.mark.slow
def test_refunds_reach_the_verdict(tablet, manager, stocked):
    records = seat(tablet, stocked, 300, choice_pays=1.2)
    corrected = {"revision": 1, "lines": [line("burger", price=2000)]}
    tablet.upload("sessions", *(record | corrected for record in records))
    found, arms = verdict(manager)
    assert (found["count"], arms["choice"]["lift"]["difference"]["estimate"]) == (
        300,
        pytest.approx(0),
    )


@pytest.mark.slow
def test_a_harmful_arm_falls_back_says_so_and_stays_stopped(tablet, manager, stocked, start):
    arms = {"owner": 1, "choice": 1}
    manager.put("/v1/experiments/menu", arms=arms)
    seat(tablet, stocked, 200, choice_pays=0.7)
    eventually(lambda: not manager.get("/v1/placements")["in_use"])
    summary = verdict(manager)[1]["choice"]["summary"]
    assert summary.startswith("Stopped for doing harm: tab value -")
    assert "It fell back to the owner's order." in summary
    assert "Stopped   choice" in maitre("status", "--data", stocked.folder).stdout

    appliance = start()
    tablet, manager = appliance.device("tablet"), appliance.device("manager")
    seat(tablet, stocked, 200, choice_pays=0.7, prefix="later")
    assert all(tablet.poll(f"later{number}")[1] == OWNERS for number in range(200))
    found, judged = verdict(manager)
    assert (judged["choice"]["finding"], "split" in str(found["warnings"])) == ("harmful", False)
    assert judged["choice"]["lift"]["percent"]["high"] < -15

    manager.put("/v1/experiments/menu", arms=arms)
    assert verdict(manager)[1]["choice"]["finding"] == "too_early"


def test_records_that_cannot_be_joined_to_an_arm_are_pointed_out(tablet, board, manager):
    tablet.upload("sessions", *(session(str(number), "made-up") for number in range(30)))
    drive(board, 30, model_pays=1)
    board.upload("orders", order("another number"))
    for surface, start in (("menu", "30 sessions lack"), ("board", "30 cars lack")):
        assert verdict(manager, surface)[0]["warnings"][0].startswith(start)


@pytest.mark.slow
def test_a_stop_waits_for_the_disk_without_reading_the_period_again(
    tablet, manager, stocked, monkeypatch
):
    def fail(*_):
        raise TryAgain("disk_full", "the disk is full")

    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1})
    monkeypatch.setattr("edge.experiments.sql.stop", fail)
    seat(tablet, stocked, 200, choice_pays=0.6)
    eventually(lambda: manager.get("/readyz")["problems"] == ["watching for harm is failing"])
    monkeypatch.undo()
    monkeypatch.setattr("edge.reports.verdicts.trial_of", fail)
    eventually(lambda: not manager.get("/v1/placements")["in_use"])


def test_a_session_stays_in_the_period_of_its_first_poll(tablet, manager):
    id, _ = tablet.poll("1")
    manager.put("/v1/experiments/menu", arms={"owner": 1, "choice": 1}, target="duration")
    tablet.upload("sessions", session("1", id))
    assert [verdict(manager, query=query)[0]["count"] for query in ("?period=1", "")] == [1, 0]


@pytest.mark.usefixtures("two_board_arms")
class TestBoard:
    def test_whole_orders_count_under_the_arm_assigned_whatever_the_source(self, board, manager):
        board.upload("orders", *drive(board, 200, model_pays=1.3), order("at the counter"))
        found, arms = verdict(manager, "board")
        assert (found["count"], found["winner"]) == (200, "model")
        assert arms["model"]["summary"].startswith("Better than no suggestions. Order value +")
        assert "No model answered 100% of the `model` arm's cars." in found["warnings"][-1]
        assert [arm["coverage"]["featured"] for arm in arms.values()] == [0, 3 / 8]

    def test_a_harmful_arm_gives_way_to_the_control(self, board):
        board.upload("orders", *drive(board, 200, model_pays=0.7))
        eventually(lambda: {board.suggest(order=f"x{n}")[0] for n in range(30)} == {"none"})

    def test_a_car_keeps_its_arm_however_its_number_is_written_and_over_a_restart(
        self, board, start
    ):
        def from_lane(id):
            return board.put("/v1/lanes/1", order=f"#00{id}", basket=[])["suggestions"]["source"]

        sources = [from_lane(number) for number in range(100)]
        records = drive(board, 100, model_pays=1.5, ask=from_lane)
        manager = start().device("manager")
        manager.upload("orders", *records)
        assert verdict(manager, "board")[0]["winner"] == "model"
        again = [manager.suggest(order=str(number))[0] for number in range(100)]
        assert [source == "none" for source in again] == [source == "none" for source in sources]

    def test_a_till_with_a_slow_clock_is_still_joined_to_its_cars(self, board, manager):
        slow = (now() - timedelta(days=3)).isoformat()
        records = drive(
            board, 100, 1.5, ask=lambda id: board.suggest(order=id, at=slow)[0], at=slow
        )
        board.upload("orders", *records, sent_at=slow)
        assert verdict(manager, "board")[0]["winner"] == "model"

    def test_the_tills_export_will_do_in_place_of_uploads(self, board, stocked, start):
        board.suggest("burger", order="17", at="2026-03-01T19:30")
        manager = start().device("manager")
        stocked.import_orders("Order,Date,Item\n17,2026-03-01 19:32,Burger\n")
        assert verdict(manager, "board")[0]["count"] == 1

    def test_an_offer_is_logged_once_and_a_tablets_is_no_car(self, board, tablet, stocked):
        for basket in (["burger"], ["burger"], ["burger", "no such item", "cola"]):
            board.suggest(*basket)
        tablet.suggest("soup", order="2")
        assert stocked.rows("SELECT * FROM cars") == []
        board.upload("orders", order("1"), order("2"))
        assert stocked.rows("SELECT number, basket FROM cars JOIN offers ON car = serial") == [
            ("1", '["burger","cola"]'),
            ("1", '["burger"]'),
        ]
