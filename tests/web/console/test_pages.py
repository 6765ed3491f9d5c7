import io
import random
import re
import zipfile
from types import SimpleNamespace

import pytest
from scipy.stats import kendalltau, spearmanr

from edge.db import Db
from edge.experiments.model.targets import Scope
from edge.reports.status import status
from tests.support import MENU, line, order, picture, session, set_clock, words_in
from tests.web.console.menu_steps import preview


def test_the_menu_downloads_as_text_that_uploads_unchanged(owner, stocked):
    stocked.import_menu(MENU + "Mains,=1+1,2\n")
    downloaded = owner.http.get("/console/menu.csv").data
    assert b",'=1+1," in downloaded
    assert "0 new, 0 taken off" in preview(owner, downloaded)[0]


def test_a_dishs_details_rules_and_photo_reach_the_tablets(owner, tablet):
    details = {"price": "5.25", "description": " Hot\n soup ", "allergens": ["milk", "celery"]}
    photo = io.BytesIO(picture((40, 30))), "a.jpg"
    owner.submit(
        "/console/dish", id="soup", position="2", until="2199-01-01", photo=photo, **details
    )
    soup = tablet.get("/v1/menu")["categories"][0]["items"][-1]
    assert (soup["price"], soup["description"], soup["allergens"]) == (
        525,
        "Hot soup",
        ["celery", "milk"],
    )
    assert tablet.http.get(soup["photo"]).content_type == "image/jpeg"
    assert tablet.poll()[1]["mains"][1] == "soup"
    assert "Soup: changed the price, allergens, description and photo." in owner.text(
        "/console/changes"
    )
    owner.submit("/console/category", id="mains", hours="fri 10pm-2am\r\nSun")
    assert "Fri 22:00-02:00; Sun 00:00-24:00" in owner.text("/console/menu")


@pytest.mark.parametrize(
    ("path", "fields", "message"),
    [
        ("dish", {"price": "5.255"}, "at most 2 decimals"),
        ("dish", {"price": "NaN"}, "not a price"),
        ("dish", {"price": "5", "allergens": "egg", "free_of_all": "true"}, "either"),
        ("dish", {"hours": "9-5"}, "add am or pm"),
        ("dish", {"position": "1", "until": "2020-01-01"}, "has passed"),
        ("dish", {"photo": (io.BytesIO(b"<svg/>"), "a.svg")}, "not a whole JPEG"),
        ("experiments/board", {"rank_by": "likelihood", "model": "80"}, "add up to 80%"),
        ("experiments/board", {"rank_by": "margin", "model": "100"}, "needs a cost"),
        ("dish", {"suggest": "true"}, "a position"),
        ("experiments/offer", {"surface": "menu"}, "no proven winner"),
    ],
)
def test_a_slip_is_explained_and_changes_nothing(owner, stocked, path, fields, message):
    before = stocked.dump()
    response = owner.post(f"/console/{path}", id="soup", **{"price": "6"} | fields)
    assert (response.status_code, message in words_in(response)) == (422, True)
    assert stocked.dump() == before


def test_photos_go_to_the_dishes_that_they_are_named_after(owner, stocked):
    files = [(io.BytesIO(picture((9, 9))), name) for name in ("BURGER.jpg", "IMG_1.jpg")]
    assert "Added 1 of 2 photos. No dish is named like IMG_1.jpg." in owner.submit(
        "/console/menu/photos", photos=files
    )
    assert [item.id for item in stocked.menu().items.values() if item.photo] == ["burger"]


def test_saving_the_experiment_as_it_stands_does_not_start_the_count_afresh(owner, manager):
    before = manager.get("/v1/experiments/menu/verdict")["period"]
    same = {
        "target": "tab_value",
        "coefficient": "spearman",
        "scope": "category",
        "owner": 30,
        "correlation": 20,
        "choice": 50,
    }
    owner.submit("/console/experiments/menu", **same)
    assert manager.get("/v1/experiments/menu/verdict")["period"] == before
    owner.submit("/console/experiments/menu", **same | {"max_move": 0, "target": "duration"})
    settings = manager.get("/v1/experiments/menu")
    assert (settings["max_move"], settings["goal"]) == (0, "minimise")


def test_today_is_the_business_day_and_tables_are_not_added_to_the_till(
    owner, tablet, board, monkeypatch
):
    set_clock(monkeypatch, "2026-01-10T01:00+00:00")
    times = {"1": "2026-01-09T03:59", "2": "2026-01-09T04:00", "3": "2026-01-10T00:50"}
    tablet.upload("sessions", *(session(id, started_at=at) for id, at in times.items()))
    board.upload("orders", order("1", ["cola"]), order("2", abandoned=True))
    said = owner.text("/console")
    for phrase in (
        "Friday 9 January",
        "£24.00 2 tables, £12.00 on average",
        "£4.00 1 order,",
        "Burger 2 0",
    ):
        assert phrase in said


@pytest.mark.slow
def test_a_proven_gain_is_a_yes_with_its_interval_and_can_be_cashed_in(
    owner, tablet, manager, stocked
):
    assert "Nothing to judge yet" in owner.text("/console/earnings")
    manager.put("/v1/experiments/menu", arms={"owner": 1, "correlation": 1})
    served = {str(n): tablet.poll(str(n))[0] for n in range(300)}
    arms, dice = dict(stocked.rows("SELECT session, arm FROM sequences")), random.Random(0)
    tabs = {id: dice.randint(900, 1100) + 300 * (arm != "owner") for id, arm in arms.items()}
    tablet.upload(
        "sessions", *(session(id, served[id], [line("soup", 1, tabs[id])]) for id in served)
    )
    said = owner.text("/console/earnings")
    assert re.search(
        r"Yes Given to all tables, .* about \+.£[\d,]+ a month in sales, and between \+", said
    )
    assert "less than a week's trade" in owner.text("/console")
    owner.submit("/console/experiments/offer", surface="menu")
    assert manager.get("/v1/experiments/menu")["arms"] == {"owner": 0.1, "correlation": 0.9}


def test_a_preview_warns_of_an_allergen_that_the_file_would_take_off(owner, stocked):
    stocked.import_menu("Name,Price,Allergens\nFries,3,peanut\n")
    said, _ = preview(owner, "Name,Price,Allergens\nFries,3,none\n")
    assert "takes allergens off: Fries (peanut)" in said


def test_guests_stars_are_on_the_first_page(owner, tablet):
    tablet.upload("sessions", *(session(str(n), feedback={"service": n}) for n in (1, 4)))
    assert "Service 2.5 from 2" in owner.text("/console")


def test_the_coefficients_and_their_course_are_those_of_the_sessions_so_far(
    appliance, owner, tablet, manager
):
    manager.put("/v1/experiments/menu", arms={"correlation": 1})
    polls = [tablet.poll(str(n)) for n in range(32)]
    places = [shown["mains"].index("burger") for _, shown in polls]
    tabs = [1000 - 50 * place + (37 * n) % 200 for n, place in enumerate(places)]
    tablet.upload(
        "sessions",
        *(session(str(n), polls[n][0], [line("soup", 1, t)]) for n, t in enumerate(tabs)),
    )
    _, history = appliance.correlation_learner.settling("mains", "tab_value", Scope.SESSION)
    assert history[-2]["kendall"].values[0] == pytest.approx(kendalltau(places[:16], tabs[:16])[0])
    rho = f"{spearmanr(places, tabs)[0]:+.2f}".replace("-", "\u2212")
    assert f"Burger 32 tables Spearman {rho} Pearson" in owner.text("/console/coefficients")


def test_the_model_page_gives_the_bundles_own_accuracy(heron, start, sample_bundle):
    said = start().person("manager").text("/console/model")
    assert sample_bundle.id in said
    assert f"{sample_bundle.manifest.evaluation.model.top3:.1%}" in said


@pytest.mark.slow
def test_a_backup_unzips_to_a_data_folder_and_health_knows_of_it(heron, start, tmp_path):
    appliance = start()
    owner = appliance.person("manager")
    appliance.device("board").upload("orders", order("1", ["cola"]))
    assert "Last backup None yet" in owner.text("/console/health")
    with owner.post("/console/backup") as response:
        zipfile.ZipFile(io.BytesIO(response.data)).extractall(tmp_path / "restored")
    assert "Last backup Taken on" in owner.text("/console/health")
    with Db(tmp_path / "restored") as restored:
        assert status(restored) == status(heron.db)
    assert len(list(tmp_path.glob("restored/models/*.bundle"))) == 1


def test_a_nearly_full_disk_shows_on_the_first_page(owner, monkeypatch):
    monkeypatch.setattr(
        "shutil.disk_usage", lambda _: SimpleNamespace(free=10**8, total=32 * 10**9)
    )
    assert "Disk 0.1 GB free of 32 GB" in owner.text("/console")


def test_a_ticket_is_listed_once_outlasts_a_restart_and_can_be_put_back(
    appliance, owner, tablet, start
):
    ticket = {
        "id": "a",
        "kind": "order",
        "lines": [line("burger", 2)],
        "exclude": ["nuts"],
        "waited_s": 300,
    }
    assert [tablet.call("POST", "/v1/tickets", ticket)["status"] for _ in "12"] == [
        "stored",
        "duplicate",
    ]
    staff = start().person("staff")
    staff.submit("/console/sold-out", id="burger", until="next_day")
    said = staff.text("/console/tables")
    for phrase in (
        "1 waiting",
        "5 min ago",
        "Avoids peanut, tree nut",
        "Check with the table",
        "Burger Not on sale",
    ):
        assert phrase in said
    assert "Nothing waiting" in staff.submit("/console/tables", serial=1, done="true")
    assert "1 waiting" in staff.submit("/console/tables", serial=1)


@pytest.mark.parametrize("content", [b"Name,Price", b"{}"])
def test_a_wrong_file_for_the_reviews_is_refused_in_plain_words(owner, content):
    answer = owner.post("/console/reviews", file=(io.BytesIO(content), "menu.csv"))
    assert (answer.status_code, "not a whole insights.json" in words_in(answer)) == (422, True)
