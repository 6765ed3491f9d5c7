"""A shop with a menu board, and reading that board as a driver would."""

from pathlib import Path

from playwright.sync_api import expect

from tests.boards import menus
from tests.browser.guests import Diner
from tests.support import eventually

# As docs/owner/board.md states them: shares of the screen's shorter side.
LEAST = {"any": 0.019, "name": 0.024}

_FAULTS = Path(__file__).with_name("legibility.js").read_text().replace("export ", "")
_READ = f"""(least) => {{
    {_FAULTS}
    const side = Math.min(innerWidth, innerHeight);
    const counter = document.querySelector(".counter");
    const [first, found, items] = [counter.textContent, [], []];
    do {{
        found.push(...faults({{ any: least.any * side, name: least.name * side }}));
        for (const cell of document.querySelectorAll(".menu [data-item]")) {{
            const name = cell.closest(".row").querySelector(".name").innerText;
            items.push([cell.dataset.item, name, cell.querySelector(".price").innerText]);
        }}
        dispatchEvent(new KeyboardEvent("keydown", {{ key: "ArrowRight" }}));
    }} while (counter.textContent !== first);
    return [found, items];
}}"""


def settled(board):
    """Once it has laid itself out for the window as it is."""
    size = board.viewport_size
    eventually(lambda: board.evaluate("({ width: innerWidth, height: innerHeight })") == size)
    board.evaluate("new Promise(requestAnimationFrame)")  # by when it has heard of a new size
    expect(board.locator("#board:not([aria-busy])")).to_be_visible(timeout=60_000)
    return board


def read_pages(board):
    """The faults on all of its pages, and each item's id, row and price."""
    return settled(board).evaluate(_READ, LEAST)


class Shop(Diner):
    lane = "1"

    def address(self, query):
        return f"{self.url}/board?{query}#token={self.token}"

    def publish(self, categories, photographed=0):
        menus.publish(self.office.db, categories, photographed)

        def served():
            listed = self.call("GET", "/v1/menu")["categories"]
            return {i["id"]: bool(i.get("photo")) for c in listed for i in c["items"]}

        items = self.office.menu().items
        eventually(lambda: served() == {id: bool(item.photo) for id, item in items.items()})
        return items

    def set_up(self, **settings):
        self.call("PATCH", "/v1/board/settings", settings)

    def suggest_to(self, arm):
        self.call("PUT", "/v1/experiments/board", {"arms": {arm: 1}})

    def ring_up(self, lines, **sums):
        car = {"order": self.lane, "lines": lines} | sums
        return self.call("PUT", f"/v1/lanes/{self.lane}", car)
