"""Head office's console in Chromium, with three served appliances and Mosquitto."""

import re
from contextlib import ExitStack, closing
from functools import partial

from playwright.sync_api import expect

from edge.cli.launch import serving
from edge.system.first_run import FirstRun
from edge.web.http.routes import ROUTES
from firmware_sim.link import Link
from tests.browser.pages import meets_aa
from tests.browser.steps import press, sign_in
from tests.fleet.chain import Chain
from tests.support import MENU, PASSWORD, eventually, order


def _call(link, method, path, body=None):
    return link.get(path) if method == "GET" else link.send(method, path, body)


class Store:
    def __init__(self, chain, id):
        self.shop, self._running = chain.shop(id, "--share", menu=MENU.encode()), ExitStack()
        self.shop.add_login("owner", "manager")
        self._tokens = [self.shop.pair(role, role) for role in ("manager", "tablet")]
        chain.cleanup.push(self._running)
        self.stop = self._running.close

    def start(self):
        self.url = self._running.enter_context(serving(self.shop.folder)).url
        links = (
            self._running.enter_context(closing(Link(self.url, t, timeout_s=60)))
            for t in self._tokens
        )
        self.manager, self.tablet = (partial(_call, link) for link in links)

    def prices(self):
        menu = self.tablet("GET", "/v1/menu")
        return {
            item["id"]: item["price"]
            for category in menu["categories"]
            for item in category["items"]
        }

    def order_a_burger(self, session, ticket):
        self.tablet("GET", f"/v1/sequence?session={session}")
        lines = [{"item": "burger", "quantity": 1}]
        self.tablet(
            "POST",
            "/v1/tickets",
            {"id": ticket, "kind": "order", "session": session, "lines": lines},
        )
        return [
            line["price"]
            for bill in self.manager("GET", "/v1/bills")["bills"]
            for line in bill["lines"]
        ]


def set_up(page, code):
    page.get_by_label("code").fill(code)
    press(page, "Continue")
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    page.get_by_label("The chain's name").fill("Heron Group")
    page.get_by_label("Currency").select_option("GBP")
    page.get_by_label("Time zone").select_option("Europe/London")
    press(page, "Continue")


def test_a_price_prepared_in_the_browser_and_signed_reaches_every_store(tmp_path, screen):
    with (chain := Chain(tmp_path)).cleanup as cleanup:
        a, b, c = stores = [Store(chain, id) for id in "abc"]
        for store in stores:
            store.start()
        cleanup.enter_context(chain.collecting())
        url = cleanup.enter_context(serving(chain.office.folder)).url
        set_up(page := screen(url, "phone"), FirstRun(chain.office.folder).code)
        expect(page.get_by_role("heading", name="Stores")).to_be_visible()
        chain.send_menu(MENU)
        for store in stores:
            chain.hears(store.shop.id, "release 1 serving")

        def send():
            page.goto(f"{url}/console/chain/rollouts")
            press(page, "Prepare")
            code = re.search(r"sign (\w+)", page.locator(".command").inner_text())[1]
            changes = page.locator("#prepared").inner_text()
            meets_aa(page)
            chain.run("sign", code, "--key", chain.keys / "signing.key")
            return changes

        page.goto(f"{url}/console/chain/settings")
        page.get_by_label("Prices").check()
        press(page, "Save")
        page.goto(f"{url}/console/chain/prices?place=store+c")
        page.get_by_label("Own price of Soup").fill("5.50")
        page.get_by_label("Leave out Shake").check()
        press(page, "Save")
        expect(page.get_by_text("Saved 2 changes")).to_be_visible()
        assert "Shake, in store c" in send()
        for store in stores:
            chain.hears(store.shop.id, "release 2 serving")
            store.manager("PUT", "/v1/items/salad/availability", {"available": False})
        b.manager("PATCH", "/v1/items/wrap", {"price": 750})
        b.manager("POST", "/v1/orders", {"orders": [order()]})
        assert a.order_a_burger("party", "1") == [1200]
        c.stop()

        page.goto(f"{url}/console/menu/prices")
        page.get_by_label("Price of Burger").fill("13.00")
        page.get_by_label("Price of Wrap").fill("9.00")
        press(page, "Check")
        press(page, "Save")
        expect(page.get_by_text("Saved 2 changes")).to_be_visible()
        assert re.search(r"Burger\s*price\s+£12.00\s+£13.00", send())
        eventually(lambda: a.prices()["burger"] == b.prices()["burger"] == 1300)
        expect(page.get_by_text("2 of 3 stores took it")).to_be_visible()
        expect(page.get_by_text("Yet to take it: c")).to_be_visible()
        c.start()
        expect(page.get_by_text("3 of 3 stores took it")).to_be_visible(timeout=60_000)

        eventually(lambda: c.prices()["burger"] == 1300)
        assert [
            (s.prices()["wrap"], s.prices()["soup"], "shake" in s.prices()) for s in stores
        ] == [
            (900, 500, True),
            (750, 500, True),
            (900, 550, False),
        ]
        for store in stores:
            shown = store.tablet("GET", "/v1/sequence?session=party")["categories"]
            assert {"salad", "steak"} & {id for category in shown for id in category["items"]} == {
                "steak"
            }
        assert a.order_a_burger("party", "2") == [1200, 1200]

        at_b = sign_in(screen(b.url, "phone"), "owner")
        at_b.goto(f"{b.url}/console/menu")
        at_b.get_by_role("link", name="follows head office").click()
        expect(at_b.locator(".differences")).to_contain_text(re.compile(r"Wrap.*£9.00.*£7.50"))
        meets_aa(at_b)

        page.goto(f"{url}/console/chain")
        expect(page.locator(".figure").last).to_have_text("£12.00", timeout=60_000)
        for route in (
            r for r in ROUTES if r.method == "GET" and r.rule.startswith("/console/chain")
        ):
            assert page.goto(f"{url}{route.rule}?id=b&place=store+c").status == 200
            meets_aa(page)
