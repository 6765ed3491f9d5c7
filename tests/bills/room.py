"""A dining room, as its tablets and its staff use it over the API."""

from tests.support import line

MENU = """Category,Name,Price,Parts,Allergens
Mains,Burger,12.00,,gluten
Mains,Steak,25.00,,none
Mains,Satay,9.00,,peanuts
Sides,Fries,3.00,,none
Sides,Slaw,2.50,,egg
Drinks,Cola,2.40,,none
Drinks,Beer,4.60,,gluten
Meals,Burger meal,15.00,Burger + Fries or Slaw + Cola,none
"""
EXTRAS = {
    "name": "Extras",
    "min": 0,
    "max": 2,
    "choices": [
        {"name": "No onions", "price": 0, "allergens": []},
        {"name": "Cheese", "price": 100, "allergens": ["milk"]},
        {"name": "Bacon", "price": 150, "allergens": []},
    ],
}
COOKED = {
    "name": "Cooked",
    "min": 1,
    "max": 1,
    "choices": [{"name": name, "price": 0, "allergens": []} for name in ("Rare", "Well done")],
}


class Guests:
    """One party at one tablet."""

    def __init__(self, tablet, session, polls=True):
        self.tablet, self.session, self._sent = tablet, session, 0
        self.sequence_id = polls and tablet.get(f"/v1/sequence?session={session}")["sequence_id"]

    def ticket(self, *lines, kind="order", **more):
        self._sent += 1
        lines = [line(one) if isinstance(one, str) else one for one in lines]
        id = f"{self.session}-{self._sent}"
        return {"id": id, "kind": kind, "lines": lines, "session": self.session} | more

    def send(self, *lines, **more):
        return self.tablet.call("POST", "/v1/tickets", self.ticket(*lines, **more))

    def sees(self):
        return self.tablet.get(f"/v1/table?session={self.session}")

    def finish(self, *items, **more):
        record = {"id": self.session, "sequence_id": self.sequence_id or None, "duration_s": 1800}
        body = {"sessions": [record | {"lines": list(map(line, items))} | more]}
        return self.tablet.call("POST", "/v1/sessions", body)["results"][0]


class Room:
    def __init__(self, office, appliance):
        self.office, self._parties = office, 0
        self.use(appliance)

    def use(self, appliance):
        self.appliance = appliance
        self.staff, self.manager = appliance.device("staff"), appliance.device("manager")

    def tablet(self, table):
        return self.appliance.device("tablet", table)

    def seat(self, table="Table 4", **more):
        self._parties += 1
        return Guests(self.tablet(table), f"party-{self._parties}", **more)

    def carry_on(self, table):
        tablet = self.tablet(table)
        return Guests(tablet, tablet.get("/v1/table")["other"]["session"])

    def bills(self):
        return self.staff.get("/v1/bills")["bills"]

    def bill(self):
        (only,) = self.bills()
        return only

    def do(self, bill, action, **body):
        answer = self.staff.http.post(f"/v1/bills/{bill['id']}/{action}", json=body)
        assert answer.status_code == 200, answer.text
        return answer.json

    def refusal(self, bill, action, **body):
        answer = self.staff.http.post(f"/v1/bills/{bill['id']}/{action}", json=body)
        assert answer.status_code == 422
        return answer.json["error"]["message"]

    def waive(self, bill, item, how="void", **body):
        id = next(one["id"] for one in bill["lines"] if one["item"] == item)
        return self.do(bill, f"lines/{id}/{how}", **{"reason": "Changed their mind"} | body)

    def waiting(self):
        return [one for one in self.staff.get("/v1/tickets")["tickets"] if not one["done"]]

    def counted(self):
        """The number of sessions that count, and their revenue."""
        return tuple(self.manager.get("/v1/status")["sessions"].values())

    def edit(self, item, **changes):
        return self.manager.patch(f"/v1/items/{item}", **changes)
