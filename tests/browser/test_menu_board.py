"""The menu board's page: all of any menu can be read from a car, and it stays put."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from edge.core.names import slug
from edge.core.settings import Settings
from edge.menu.model.menu import Category, Item
from tests.boards import menus
from tests.browser.boards import Shop, read_pages, settled
from tests.browser.guests import DIP, open_diner
from tests.browser.pages import meets_aa
from tests.browser.steps import press, sign_in
from tests.support import MEALS, eventually, picture

SCREENS = [(1920, 1080), (1080, 1920), (3840, 2160), (2160, 3840)]
MENUS = {
    "10 items": (menus.invented(10), 1),
    "66 items": (menus.invented(66), 3),
    "248 items": (menus.invented(248), 0),
    "odd names": (menus.odd(), 2),
}
PLACES = """() => Object.fromEntries([...document.querySelectorAll(".menu .row")].map((row) => {
    const { x, y } = row.getBoundingClientRect();
    return [row.querySelector("[data-item]").dataset.item, [x, y]];
}))"""


@pytest.fixture(scope="module")
def _shop(tmp_path_factory):
    with open_diner(tmp_path_factory.mktemp("shop")) as diner:
        diner.office.import_menu(MEALS)
        shop = Shop(diner.office, diner.url, diner.token)
        shop.meals = diner.office.menu().categories
        yield shop


@pytest.fixture
def shop(_shop, screen, request):
    """One server for all. Each test has a lane of its own."""

    def board(query=None, **settings):
        address = _shop.address(query or f"lane={_shop.lane}")
        return settled(screen(address, "board", **{"service_workers": "block"} | settings))

    _shop.lane, _shop.board = slug(request.node.name), board
    _shop.set_up(screens=1, promoted=[], logo=None)
    _shop.suggest_to("popular")
    return _shop


def listed(board):
    return board.locator(".menu .name")


@pytest.mark.parametrize("name", MENUS)
def test_no_text_is_cut_overlapped_or_too_small_and_no_item_is_missing(shop, name):
    items = shop.publish(*MENUS[name])
    longest = sorted(items.values(), key=lambda item: -len(item.name))[:3]
    shop.set_up(promoted=[longest[0].id, list(items)[-1]])
    board = shop.board()
    prices = sorted((id, f"£{item.price / 100:,.2f}") for id, item in items.items())
    lines = [
        {"item": i.id, "quantity": 2, "price": i.price, "options": ["No ice"]} for i in longest
    ]
    for width, height in SCREENS:
        board.set_viewport_size({"width": width, "height": height})
        for order in ([], lines):
            shop.ring_up(order, tax=1234, total=123456)
            expect(board.locator("#basket > li")).to_have_count(len(order))
            faults, shown = read_pages(board)
            assert faults == [], (width, height)
            assert sorted((id, price) for id, _, price in shown) == prices
            assert all(row == (items[id].size_of or items[id].name) for id, row, _ in shown)
        expect(board.locator(".sum:visible")).to_have_text(["Tax£12.34", "Total£1,234.56"])
        expect(board.locator("#suggestions li:visible")).to_have_count(3)


def test_the_check_finds_text_that_is_cut_overlapped_or_too_small(shop):
    shop.publish(menus.invented(10))
    board = shop.board()
    spoilt = {
        "cut": "width: 3em; overflow: hidden; white-space: nowrap; text-overflow: ellipsis",
        "overlap": "position: relative; top: 0.6em",
        "small": "font-size: 25px",
    }
    for kind, style in spoilt.items():
        listed(board).first.evaluate("(name, style) => { name.style.cssText = style; }", style)
        faults, _ = read_pages(board)
        assert {fault.partition(":")[0] for fault in faults} == {kind}


def test_neither_a_car_nor_a_sold_out_dish_moves_the_rest_of_the_menu(shop):
    shop.publish(menus.invented(30))
    board = shop.board()
    before = board.evaluate(PLACES)
    shop.ring_up([{"item": (gone := list(before)[1]), "quantity": 1}])
    expect(board.locator("#basket > li")).to_have_count(1)
    assert board.evaluate(PLACES) == before

    for item in (gone, "cola-large"):
        shop.call("PUT", f"/v1/items/{item}/availability", {"available": False})
        expect(board.locator(f'[data-item="{item}"]')).to_have_count(0)
    after = board.evaluate(PLACES)
    moved = {id for id in after if after[id] != before[id]}
    assert after.keys() == before.keys() - {gone}
    assert {after[id][0] for id in moved} == {before[gone][0]}
    for item in (gone, "cola-large"):
        shop.call("PUT", f"/v1/items/{item}/availability", {"available": True})


def test_the_order_is_the_tills_own_and_a_car_in_the_control_gets_no_suggestions(shop):
    shop.publish(shop.meals)
    board = shop.board()
    fries = {"item": "fries", "quantity": 2, "price": 350, "options": ["No salt"]}
    shop.ring_up([fries, {"name": "Coupon", "quantity": 1, "amount": -700}], tax=0, total=0)
    expect(board.locator("#basket > li")).to_have_text(["2FriesNo salt£7.00", "1Coupon-£7.00"])
    expect(board.locator(".sum:visible")).to_have_text(["Total£0.00"])
    expect(board.locator("#suggestions li:visible")).to_have_count(3)
    expect(board.locator("#suggestions .reason")).to_have_count(0)  # with no sales, none is known

    shop.suggest_to("none")
    shop.ring_up([{"item": "fries-large", "quantity": 1}])
    expect(board.locator("#basket > li")).to_have_text(["1Fries (Large)"])
    expect(board.locator(".sum:visible, #offers:visible")).to_have_count(0)


def test_an_upgrade_shows_what_it_adds_and_no_suggestion_is_lost_to_long_names(shop):
    shop.publish(shop.meals)
    board = shop.board()
    offer = {"id": "fries-large", "name": "Fries (Large)", "price": 400, "reason": "Go large"}
    lane = {"lines": [], "suggestions": {"items": [offer | {"replaces": ["fries"], "extra": 100}]}}
    board.route("**/v1/lanes/*?upgrades=true", lambda route: route.fulfill(json=lane))
    expect(board.locator("#suggestions li")).to_have_text(["Fries (Large)Go large+£1.00"])

    lane["suggestions"]["items"] = [offer | {"name": f"{n} {'WIDE ' * 39}"} for n in range(3)]
    expect(board.locator("#suggestions .name")).to_have_text([re.compile("WIDE.*…$")] * 3)
    assert read_pages(board)[0] == []


def test_a_suggestion_that_needs_a_paid_choice_has_the_same_price_as_on_the_menu(shop):
    skewers, cola = Item("skewers", "Skewers", 800, options=(DIP,)), Item("cola", "Cola", 200)
    shop.publish((Category("all", "All", (skewers, cola)),))
    shop.ring_up([{"item": "cola", "quantity": 1}])
    prices = shop.board().locator(".menu .price, #suggestions .price")
    expect(prices).to_have_text(["from £8.60", "£2.00", "from £8.60"])


def test_the_newest_line_and_the_total_stay_in_view_however_long_the_order(shop):
    shop.publish(shop.meals)
    board = shop.board()
    lines = [{"name": f"Dish {n}", "quantity": 1, "price": 100} for n in range(150)]
    shop.ring_up([*lines, {"name": "Pizza", "quantity": 1, "options": ["Olives"] * 40}], total=1)
    expect(board.locator("#earlier")).to_have_text("and 150 more")
    shown = board.locator("#basket .option").all_inner_texts()
    assert shown[-1] == f"and {40 - shown.count('Olives')} more"
    assert read_pages(board)[0] == []


def test_pages_turn_by_themselves_and_a_counter_has_no_place_for_an_order(shop):
    shop.publish(menus.invented(248))
    shop.set_up(screens=2)
    board = shop.board("screen=2", has_clock=True)
    expect(board.locator(".side")).to_be_hidden()
    expect(board.get_by_role("heading", name="Burgers", exact=True)).to_have_count(0)
    board.keyboard.press("ArrowRight")
    page = board.locator(".counter").inner_text()
    board.clock.fast_forward(12_000)
    expect(board.locator(".counter")).not_to_have_text(page)


def test_a_page_stays_up_while_a_driver_orders_from_it(shop):
    items = list(shop.publish(menus.invented(120)))
    board = shop.board(has_clock=True)
    expect(board.locator(".continued small").first).to_have_text("continued")
    board.clock.pause_at(datetime.now(UTC) + timedelta(hours=1))
    lines = []

    def shows_lines():
        board.clock.run_for(150)
        return board.locator("#basket > li").count() == len(lines)

    for item in items[:3]:
        lines.append({"item": item, "quantity": 1})
        shop.ring_up(lines)
        eventually(shows_lines)
        page = board.locator(".counter").inner_text()
        board.clock.fast_forward(11_000)
        assert board.locator(".counter").inner_text() == page
    board.clock.fast_forward(1_000)
    assert board.locator(".counter").inner_text() != page


def test_a_board_reloads_after_an_upgrade_once_no_car_is_ordering(shop):
    shop.publish(shop.meals)
    board, loads = shop.board(has_clock=True), []
    board.on("load", loads.append)

    def check():
        with board.expect_event("requestfinished", lambda request: request.url.endswith("/board")):
            board.clock.fast_forward(60_000)

    def show(lines):
        shop.ring_up(lines)
        expect(board.locator("#basket > li")).to_have_count(len(lines))

    check()
    show([{"item": "cola", "quantity": 1}])
    upgraded = '<script src="/static/new/board.js"></script><main id="board">'
    board.route("**/board", lambda route: route.fulfill(body=upgraded))
    check()
    show([{"item": "cola", "quantity": 1}] * 2)
    assert loads == []
    show([])
    expect(board.get_by_text("Something to start with?")).to_be_visible()
    with board.expect_event("load"):
        board.clock.fast_forward(60_000)


def test_with_the_appliance_away_the_menu_keeps_its_hours_through_a_reload_but_no_order(shop):
    shop.publish(shop.meals)
    local = datetime.now(Settings.new("GBP", "Europe/London").zone)
    hours = "-".join(f"{local + timedelta(hours=n):%I:%M%p}" for n in (-2, 2))
    shop.call("PATCH", "/v1/rules/items/satay", {"hours": [hours]})
    board = shop.board(has_clock=True, service_workers="allow")
    wrong = datetime.now(UTC) + timedelta(hours=9)  # the screen's own clock
    shop.ring_up([{"item": "cola", "quantity": 1}])
    expect(board.locator("#basket > li")).to_have_count(1)
    eventually(lambda: board.evaluate("!!navigator.serviceWorker.controller"))
    everything = listed(board).all_inner_texts()
    assert "Satay" in everything

    board.route("**/v1/board?*", lambda r: r.continue_(url=f"{shop.url}/v1/board"))  # no vote
    board.clock.set_system_time(wrong)
    eventually(
        lambda: board.evaluate(
            "JSON.parse(localStorage['maitre.board.screen-1']).clockError < -1e6"
        )
    )
    board.unroute_all()
    board.context.set_offline(True)
    board.clock.fast_forward(6_000)
    expect(board.get_by_text("Please order when you are ready")).to_be_visible()
    later = [name for name in everything if name != "Satay"]
    lost = datetime(1970, 1, 2, tzinfo=UTC)
    for time, names in (
        (wrong, everything),
        (wrong + timedelta(hours=4), later),
        (lost, everything),
    ):
        board.clock.set_system_time(time)
        board.reload()
        expect(listed(board)).to_have_text(names)
        expect(board.locator(".order")).to_be_hidden()
    shop.call("PATCH", "/v1/rules/items/satay", {"hours": []})


def test_the_preview_follows_the_form_and_the_board_follows_only_a_save(shop, screen):
    shop.publish(shop.meals)
    board, owner = shop.board("screen=1"), sign_in(screen(shop.url, "phone"))
    owner.goto(f"{shop.url}/console/board")
    preview = owner.locator("#preview .menu-board").first
    owner.get_by_role("textbox", name="Background").fill("#ffffff")
    owner.get_by_role("combobox", name="Drinks").select_option("not shown")
    owner.get_by_label("Promote an item").select_option("satay")
    owner.get_by_label("Which way up").select_option("portrait")
    logo = {"name": "logo.jpg", "mimeType": "image/jpeg", "buffer": picture((90, 30))}
    owner.get_by_label("Logo").set_input_files(logo)
    expect(preview.locator(".logo")).to_be_visible()
    expect(preview).to_have_css("height", "1920px")
    expect(preview.locator(".menu h2")).to_have_text(["Meals", "Mains", "Sides"])
    assert shop.call("GET", "/v1/board/settings")["promoted"] == []

    press(owner, "Save")
    expect(board.locator("#board")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(board.locator(".menu h2")).to_have_text(["Meals", "Mains", "Sides"])
    expect(board.locator(".promotions .name")).to_have_text(["Satay"])
    eventually(lambda: board.locator(".logo").evaluate("logo => logo.naturalWidth") == 90)
    meets_aa(board)
    expect(owner.get_by_label("Remove the logo")).to_be_visible()
    expect(preview.locator(".promotions .name")).to_have_text(["Satay"])
    shop.set_up(categories={"drinks": None})
