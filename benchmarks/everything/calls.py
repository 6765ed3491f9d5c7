"""Every call of the API, as a short service that can be played again and again."""

import random
from functools import partial
from typing import Any

from benchmarks.everything.stopwatch import Stopwatch
from benchmarks.serving import stock
from edge.lanes.model.lines import Label
from edge.lanes.sql import id_of
from firmware_sim.printer import StandInPrinter

OPEN_TABLES = 20


class Service:
    def __init__(self, watch: Stopwatch, manager: str, dishes: int) -> None:
        self._watch, self._manager, self._dice = watch, manager, random.Random()
        self._menu, self._dishes = stock.menu_of(dishes), dishes
        self._call = partial(watch.call, manager)
        listed = self._call("GET", "/v1/menu")["categories"]
        self._plain = [i["id"] for c in listed for i in c["items"] if not i.get("options")]

    def seat_tables(self) -> None:
        """So that the staff's pages have something to show."""
        for token in self._pair("tablet", *(f"Seated {n}" for n in range(OPEN_TABLES))):
            self._watch.call(token, "GET", "/v1/sequence?session=1", note=", the first")
            for number in range(3):
                self._watch.call(token, "POST", "/v1/tickets", self._round(str(number)))
        till_lines = [{"name": "UNKNOWN", "quantity": 1, "price": 100}]
        self._call("POST", "/v1/orders", {"orders": [{"id": "odd", "lines": till_lines}]})

    def sell(self) -> None:
        """One party and one car, which outdates whatever the server has worked out."""
        id = self._dice.randbytes(8).hex()
        shown = self._call("GET", f"/v1/sequence?session={id}", note=", the first")
        self._call("GET", f"/v1/sequence?session={id}")
        session = {"id": id, "sequence_id": shown["sequence_id"], "duration_s": 1800}
        self._call("POST", "/v1/sessions", {"sessions": [session | {"lines": self._lines()}]})
        basket = stock.picks(self._dice, 4, self._dishes)
        self._call("POST", "/v1/suggestions", {"order": id, "basket": basket})
        self._call("POST", "/v1/orders", {"orders": [{"id": id, "lines": self._lines()}]})

    def play(self, name: str, printers: list[StandInPrinter]) -> None:
        self.sell()
        self._read()
        self._drive_through(name)
        self._serve(name, printers)
        self._mark()
        self._edit_menu(name)

    def change_experiments(self) -> None:
        """Last, since each begins a period that has no history."""
        self._call("PUT", "/v1/experiments/menu", {"arms": {"owner": 1, "choice": 1}})
        self._call("PUT", "/v1/experiments/board", {"arms": {"none": 1, "model": 1}})

    def _read(self) -> None:
        paths = """menu board board/settings bills tickets kitchen printers rules changes roles
            correlations correlations?scope=category placements experiments/menu experiments/board
            experiments/menu/verdict experiments/board/verdict weather restaurants status refused
            option-groups till-items till-feed tax"""
        for path in paths.split():
            self._call("GET", f"/v1/{path}", note=path[len(path.partition("?")[0]) :])
        for path in ("/v1/photos/photo", "/metrics", "/healthz", "/readyz", "/openapi.json"):
            self._call("GET", path)

    def _drive_through(self, name: str) -> None:
        call = self._call
        call("PUT", "/v1/lanes/1", {"order": name, "basket": self._dice.sample(self._plain, 2)})
        call("GET", "/v1/lanes/1")
        call("DELETE", f"/v1/lanes/1?order={name}")
        call("PUT", "/v1/weather", {"weather": "rain"})
        call("PUT", "/v1/tax", {"rate": self._dice.randrange(9000)})
        call("PUT", "/v1/till-feed", {"enabled": False})
        call("PATCH", "/v1/board/settings", {"screens": self._dice.randint(1, 4)})
        call("PUT", "/v1/till-items", {"plu": name, "item": self._plain[0]})
        call("DELETE", f"/v1/till-items/{id_of(Label(name, ''))}")

    def _serve(self, name: str, printers: list[StandInPrinter]) -> None:
        call, (token, _) = self._call, self._pair("tablet", name, f"Spare {name}")
        tablet = partial(self._watch.call, token)
        setups = [{"name": str(p.port), "host": p.host, "port": p.port} for p in printers]
        one, other = (call("POST", "/v1/printers", setup)["id"] for setup in setups)
        tablet("GET", "/v1/sequence?session=1", note=", the first")
        tablet("POST", "/v1/tickets", self._round("1"))
        tablet("GET", "/v1/table?session=1")
        tablet("GET", "/v1/warnings?session=1")
        ticket = max(ticket["serial"] for ticket in call("GET", "/v1/tickets")["tickets"])
        call("POST", f"/v1/tickets/{ticket}/accept")
        call("PUT", f"/v1/tickets/{ticket}/state", {"state": "seen"})
        call("POST", f"/v1/kitchen/{ticket}", {"station": "kitchen", "tap": "seen"})
        call("PUT", f"/v1/tickets/{ticket}", {"done": True})
        first, second = (
            call("POST", "/v1/bills", {"id": table, "table": table, "lines": self._lines()})
            for table in (f"{name} inside", f"{name} outside")
        )
        bill, beside = (f"/v1/bills/{answer['id']}" for answer in (first, second))
        line = f"{bill}/lines/{call('GET', bill)['lines'][0]['id']}"
        call("POST", f"{line}/comp", {"reason": "Late"})
        call("POST", f"{line}/charge")
        call("POST", f"{line}/void", {"reason": "Spilt"})
        call("POST", f"{beside}/merge", {"into": first["id"]})
        call("POST", f"{beside}/unmerge")
        call("PATCH", bill, {"service_rate": 1000})
        call("POST", f"{bill}/print", {"printer": one})
        call("POST", f"{bill}/close", {})
        call("POST", f"{bill}/reopen")
        call("PUT", f"/v1/tablets/Spare%20{name}", {"table": f"{name} inside"})
        call("PUT", f"/v1/printers/{one}", setups[0] | {"name": "Pass"})
        call("POST", f"/v1/printers/{one}/test")
        call("POST", f"/v1/printers/{one}/retry")
        call("POST", f"/v1/printers/{one}/move", {"to": other})
        call("POST", f"/v1/printers/{other}/dismiss", {"up_to": 10**6})
        for id in (one, other):
            call("DELETE", f"/v1/printers/{id}")

    def _mark(self) -> None:
        item, category = self._dice.choice(self._plain), self._menu.categories[-1].id
        self._call("GET", f"/v1/rules/effects?kind=item&id={item}")
        for available in (False, True):
            for path in (f"items/{item}", f"categories/{category}", "choices/extra.0"):
                self._call("PUT", f"/v1/{path}/availability", {"available": available})
            self._call("PATCH", f"/v1/rules/items/{item}", {"never_suggest": not available})
            self._call("PATCH", f"/v1/rules/categories/{category}", {"fixed": not available})
        self._call("PATCH", "/v1/rules", {"owners_order": False})

    def _edit_menu(self, name: str) -> None:
        call = self._call
        category = f"/v1/categories/{call('POST', '/v1/categories', {'name': name})['id']}"
        call("PATCH", category, {"role": "side"})
        copied = call("POST", f"{category}/copy", {"name": f"{name} again"})
        call("DELETE", f"/v1/categories/{copied['id']}")
        call("DELETE", f"/v1/items/{self._menu.item_ids[-1]}")  # a menu may be at its limit
        removal = call("GET", "/v1/changes")["changes"][0]["serial"]
        call("DELETE", f"/v1/items/{self._menu.item_ids[-2]}")
        id = call("POST", "/v1/items", {"name": name, "category": name, "price": 700})["id"]
        call("GET", f"/v1/items/{id}")
        call("PATCH", f"/v1/items/{id}", {"price": 750})
        call("PATCH", "/v1/items", {"items": [{"id": id, "price": 800}]})
        twin = call("POST", f"/v1/items/{id}/copy", {"name": f"{name} again"})["id"]
        choices = [{"name": "Mayo", "price": 50}]
        dip = {"name": name, "min": 0, "max": 1, "choices": choices, "items": [id, twin]}
        group = f"/v1/option-groups/{call('POST', '/v1/option-groups', dip)['id']}"
        call("PATCH", group, {"name": f"{name} dip"})
        call("POST", f"{group}/copy", {"items": [twin]})
        call("DELETE", group)
        for gone in (id, twin):
            call("DELETE", f"/v1/items/{gone}")
        for serial in (removal + 1, removal):
            call("POST", f"/v1/changes/{serial}/undo")

    def _pair(self, role: str, *names: str) -> list[str]:
        return list(self._call("POST", "/v1/devices", {"role": role, "names": names})["tokens"])

    def _lines(self) -> list[dict[str, Any]]:
        return [{"item": item, "quantity": 1} for item in self._dice.sample(self._plain, 4)]

    def _round(self, id: str) -> dict[str, Any]:
        return {"id": id, "kind": "order", "session": "1", "lines": self._lines()}
