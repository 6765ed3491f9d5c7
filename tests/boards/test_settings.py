"""The owner's settings for the board."""

import base64
import io
import re

import pytest
from PIL import Image

from edge.boards import sql
from edge.boards.model import screens
from edge.boards.model.setup import BoardSetup
from edge.db import Db, item_ids
from edge.menu.model.menu import Menu
from tests.boards import menus
from tests.fleet.chain import run
from tests.support import MEALS, copy_folder, eventually, words_in

SETTINGS = "/v1/board/settings"
NINE = ["burger", "wrap", "satay", "fries", "slaw", "shake", "cola", "wrap-meal", "burger-meal"]
FORM = {"screens": 1, "order": "owner", "background": "#10261f", "accent": "#f3c98b"}


@pytest.fixture
def stocked(office):
    office.import_menu(MEALS)
    return office


def on_screens(manager, count=2):
    views = (manager.get(f"/v1/board?screen={n + 1}") for n in range(count))
    return [[category["id"] for category in view["categories"]] for view in views]


def logo(size=(2000, 1000), colour="black"):
    """A square in the middle, with nothing around it."""
    image = Image.new("RGBA", size)
    image.paste(colour, (800, 300, 1200, 700))
    image.save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()


def test_with_no_settings_any_screen_has_the_whole_menu(manager):
    assert on_screens(manager) == [["meals", "mains", "sides", "drinks"]] * 2


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("items", [10, 66, 248, 2000])
def test_screens_share_the_menu_in_its_order_and_none_is_left_empty(items, count):
    menu = Menu(1, menus.invented(items))
    placed = screens.placed(BoardSetup(screens=count), menu)
    numbers = [screen for category in menu.categories for screen in placed[category.id]]
    assert (len(numbers), numbers) == (len(menu.categories), sorted(numbers))
    assert set(numbers) == set(range(1, count + 1))


def test_a_category_keeps_its_place_through_a_rename_and_a_new_one_gets_one(manager, stocked):
    manager.patch(SETTINGS, screens=2, categories={"meals": [2], "mains": [2], "sides": []})
    assert on_screens(manager) == [["drinks"], ["meals", "mains"]]
    manager.patch("/v1/categories/mains", name="Grill")
    manager.patch("/v1/categories/sides", name="Extras")
    manager.call("POST", "/v1/items", {"name": "Pie", "category": "Pies", "price": 500})
    assert on_screens(manager) == [["drinks", "pies"], ["meals", "grill"]]

    manager.call("DELETE", "/v1/items/pie")
    assert manager.patch(SETTINGS, screens=1)["categories"] == {"extras": []}
    assert on_screens(manager, 1) == [["meals", "grill", "drinks"]]


def test_a_promoted_item_may_leave_the_menu_or_get_a_new_id(manager, stocked):
    manager.patch(SETTINGS, promoted=["satay", "fries-large"], hidden=["slaw"])
    manager.call("DELETE", "/v1/items/satay")
    rows = (row for category in manager.get("/v1/board")["categories"] for row in category["rows"])
    assert [row["name"] for row in rows if row.get("is_promoted")] == ["Fries"]
    with stocked.db.write() as tx:
        item_ids.carry_over(tx, {"fries-large": "chips", "slaw": "coleslaw"})
        assert (sql.setup(tx).promoted, sql.setup(tx).hidden) == (("satay", "chips"), ("coleslaw",))


def test_promoting_another_item_of_the_same_name_is_a_change(manager, stocked):
    stocked.import_menu("Id,Category,Name,Price\na,Wings,Plain,8\nb,Bagels,Plain,2\n")
    eventually(lambda: on_screens(manager, 1) == [["wings", "bagels"]])
    for id in "ab":
        assert manager.patch(SETTINGS, promoted=[id])["promoted"] == [id]


def test_hidden_items_and_those_with_no_price_are_left_off(manager, owner):
    def listed():
        categories = manager.get("/v1/board")["categories"]
        return {c["id"]: [row["name"] for row in c["rows"]] for c in categories}

    manager.call("POST", "/v1/items", {"name": "Open Item", "category": "Open", "price": 0})
    assert "Saved" in owner.submit("/console/board", hidden=["slaw", "fries"], **FORM)
    assert ("open" in listed(), listed()["sides"]) == (False, ["Fries (Large)", "Shake"])
    assert "unless you promote them: Open Item" in owner.text("/console/board")
    assert manager.patch(SETTINGS, promoted=["open-item"])["hidden"] == ["fries", "slaw"]
    assert listed()["open"] == ["Open Item"]


def test_a_logo_is_made_small_and_gets_a_plate_only_where_it_would_be_lost(manager):
    manager.patch(SETTINGS, logo=logo())
    view = manager.get("/v1/board")
    assert 140 < Image.open(io.BytesIO(base64.b64decode(view["logo"]))).width < 160
    assert view["colours"]["behind_logo"] == "#ffffff"
    manager.patch(SETTINGS, background="#FFEECC")
    assert manager.get("/v1/board")["colours"]["behind_logo"] == "#ffeecc"
    assert manager.patch(SETTINGS, logo=None)["has_logo"] is False


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"screens": 5}, "screens"),
        ({"categories": {"mains": [2]}}, "categories"),
        ({"categories": {"puddings": [1]}}, "id"),
        ({"promoted": ["caviar"]}, "id"),
        ({"promoted": NINE}, "promoted"),
        ({"hidden": ["caviar"]}, "id"),
        ({"accent": "red; x: y"}, "accent"),
        ({"accent": "#ff0000\n"}, "accent"),
        ({"logo": base64.b64encode(b"<svg onload='alert(1)'/>").decode()}, "logo"),
        ({"logo": logo()[:2000]}, "logo"),
        ({"logo": logo(colour=(0, 0, 0, 0))}, "logo"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_setting_is_named_and_changes_nothing(manager, body, field):
    before = manager.get(SETTINGS)
    answer = manager.http.patch(SETTINGS, json=body | {"background": "#000000"})
    assert answer.json["error"]["field"] == field
    assert manager.get(SETTINGS) == before


def test_a_change_is_logged_once_and_comes_back_with_a_backup(manager, stocked, tmp_path):
    for _ in range(2):
        manager.patch(SETTINGS, screens=2, categories={"mains": [2]}, logo=logo())
    (details,) = (
        c["details"] for c in manager.get("/v1/changes")["changes"] if "board" in c["what"]
    )
    changed = {d["field"]: (d["old"], d["new"][:8]) for d in details}
    assert changed == {
        "number of screens": ("1", "2"),
        "logo": ("none", "picture "),
        "category Mains": ("automatic", "screen 2"),
    }
    backup = copy_folder(stocked.folder, tmp_path / "copy")
    run("restore", backup, "--new-store", "--data", tmp_path / "new")
    with Db(tmp_path / "new") as db, db.read() as restored, stocked.db.read() as live:
        assert sql.setup(restored) == sql.setup(live) != BoardSetup()


def test_a_form_that_was_open_meanwhile_undoes_nobody_elses_change(owner, manager):
    opened = owner.http.get("/console/board").text.partition('name="opened" value="')[2]
    opened = opened.partition('"')[0].replace("&#34;", '"')
    places = {f"category.{id}": "automatic" for id in ("meals", "mains", "sides", "drinks")}
    manager.patch(SETTINGS, promoted=["satay"], categories={"sides": []}, accent="#00ff00")
    mine = FORM | places | {"screens": 2, "category.drinks": "every screen", "promoted": "cola"}
    assert "Saved" in owner.submit("/console/board", opened=opened, **mine)
    saved = manager.get(SETTINGS)
    assert (saved["promoted"], saved["accent"]) == (["satay", "cola"], "#00ff00")
    assert saved["categories"] == {"sides": [], "drinks": [1, 2]}

    asked = owner.submit("/console/board", opened=opened, **mine | {"accent": "#0000ff"})
    assert "#00ff00" in asked
    assert manager.get(SETTINGS) == saved


def test_the_console_says_why_a_file_is_no_logo(owner):
    answer = owner.post("/console/board", logo=(io.BytesIO(b"%PDF"), "logo.pdf"), **FORM)
    assert "The logo is not a whole JPEG, PNG, WebP or GIF picture" in words_in(answer)


@pytest.mark.parametrize(
    ("use", "page"), [("board", "/board?lane=2&screen=3"), ("counter", "/board?screen=3")]
)
def test_a_paired_screen_opens_its_own_part_of_the_board(owner, use, page):
    invitation = owner.post("/console/devices", name="Left", use=use, lane=2, screen=3)
    code = re.search(r'id="code"[^>]*>([^<]+)', invitation.text)[1]
    assert owner.http.post("/v1/pair", json={"code": code}).json["page"] == page
