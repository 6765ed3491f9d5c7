"""The page that shows any basket's suggestions, and why."""

import html
import re

import pytest

from edge.suggesting.model.question import Question
from edge.suggesting.model.uplift.explaining import Explanation
from tests.support import MEALS, order, words_in
from tests.web.console.forms import Form

PAGE, PAIRING = "/console/suggestions", "/console/suggestions/pairing"


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def suggested(page):
    first_list = page.text.partition('<ol class="offers">')[2].partition("</ol>")[0]
    return re.findall(r'dish\?id=(.*?)"', first_list)


def follow(owner, page, label):
    address = re.search(f'href="([^"]*)" aria-label="{label}"', page.text)[1]
    return owner.http.get(html.unescape(address))


def test_it_shows_what_the_board_would_and_logs_nothing(stocked, owner, board):
    page = follow(owner, owner.http.get(f"{PAGE}?search=WRAP+mains"), "Add Wrap")
    page = follow(owner, owner.http.get(f"{page.request.url}&search=cola"), "Add Cola")
    board.upload("orders", order("9", ["cola"]))  # which writes what waits in the log
    assert stocked.rows("SELECT * FROM cars") == stocked.rows("SELECT * FROM table_offers") == []
    assert suggested(page) == board.suggest("wrap", "cola")[1]
    assert suggested(follow(owner, page, "Remove Wrap")) == board.suggest("cola")[1]


@pytest.mark.parametrize("screen", ["board", "tablet"])
def test_uplift_gives_its_reasons_and_keeps_to_the_chosen_hour(owner, manager, screen):
    manager.put("/v1/experiments/board", arms={"none": 1, "uplift": 4})
    manager.patch("/v1/items/burger-meal", price=1500)
    manager.patch("/v1/rules/items/burger", pairings=["burger-meal"])
    manager.patch("/v1/rules/categories/meals", hours=["11:00-14:00"])
    noon, night = (
        owner.http.get(f"{PAGE}?basket=burger&basket=gone&screen={screen}&time={time}")
        for time in ("12:00", "22:00")
    )
    assert (suggested(noon)[0], "burger-meal" in suggested(night)) == ("burger-meal", False)
    for reason in ("In place of Burger", "You paired it with Burger", "This is a first guess"):
        assert reason in words_in(noon)
    assert "The order has no drink yet" in words_in(night)
    assert follow(owner, noon, "Take Burger meal").request.args.getlist("basket") == ["burger-meal"]


def test_a_pairing_is_added_beside_another_persons_and_can_be_removed(owner, manager):
    stale = Form(owner, f"{PAGE}?basket=fries-large&time=12:00", PAIRING)
    manager.patch("/v1/rules/categories/sides", pairings=["cola"])
    page = stale.send(subject="all of sides", offered="satay")
    assert (suggested(page)[:2], page.request.args["time"]) == (["satay", "cola"], "12:00")
    assert "Undo" in words_in(page)
    Form(owner, page, PAIRING, offered="cola").send()
    assert manager.get("/v1/rules")["categories"]["sides"] == {"pairings": ["satay"]}
    assert "has 'Fries' already" in words_in(stale.send(subject="fries", offered="fries"))


def test_figures_are_given_once_an_item_has_been_shown_often(owner, monkeypatch, manager):
    manager.put("/v1/experiments/board", arms={"uplift": 1})
    found = Explanation("cola", 0, False, (), 200, 0.1, 0.05, 80, 6, False, 400, 60)
    monkeypatch.setattr(Question, "explanations", lambda _: [found])
    said = owner.text(f"{PAGE}?basket=wrap")
    for figure in ("shown 400 times", "about 5 in 100", "adds about £1.20", "£6 for 100 showings"):
        assert figure in said
