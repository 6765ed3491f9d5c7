"""Guests, staff, offline spells, resends and restarts, in a seeded random order.

The test keeps its own account of who ordered what, at what price. Each line has a note of its own,
by which it is found again.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest

from edge.reports.sql import daily_sales
from tests.support import line

TABLES = ("Table 1", "Table 2", "Table 3")
STEPS = 220


@dataclass(eq=False)
class Company:
    """The people who came together. Once tables are merged, they pay `with` others."""

    prices: dict
    pays_with: "Company | None" = None

    @property
    def payer(self):
        return self.pays_with.payer if self.pays_with else self


@dataclass
class Tablet:
    table: str
    session: str | None = None
    company: Company | None = None
    is_online: bool = True
    outbox: list = field(default_factory=list)
    sent: list = field(default_factory=list)


class Service:
    def __init__(self, floor, start, seed):
        self.floor, self._start, self.random = floor, start, random.Random(seed)
        self.tablets, self.ids = [Tablet(name) for name in TABLES], map(str, count())
        self.prices = {"cola": 240, "fries": 300, "steak": 2500}
        self.ordered = {}  # by note: its company, its portions, and its price if that is certain
        self.acknowledged, self.waived = set(), Counter()
        self.bills = {}  # as last read, by id
        self.merges = {}  # by the id of the bill that joined another: who paid it before
        self.happened = Counter()

    # Guests

    def sit_down(self, tablet):
        """Also over a party that left without Finish."""
        if tablet.is_online:
            tablet.session, tablet.company = next(self.ids), Company(dict(self.prices))
            self.floor.tablet(tablet.table).get(f"/v1/sequence?session={tablet.session}")
        else:
            tablet.session, tablet.company = next(self.ids), Company({})

    def order(self, tablet):
        if not tablet.session:
            self.sit_down(tablet)
        ticket = {"id": next(self.ids), "kind": "order", "lines": self.lines(tablet.company)}
        tablet.outbox.append(("tickets", ticket | {"session": tablet.session}))

    def ask(self, tablet):
        if tablet.session:
            ticket = {"id": next(self.ids), "kind": self.random.choice(["bill", "call"])}
            tablet.outbox.append(("tickets", ticket | {"session": tablet.session}))

    def finish(self, tablet):
        """What it uploads as sold is wrong on purpose."""
        if tablet.session:
            has_ordered = any(own is tablet.company for own, _, _ in self.ordered.values())
            record = {"id": tablet.session, "sequence_id": None, "duration_s": 60}
            lines = [line("steak", 9)] * has_ordered
            tablet.outbox.append(("sessions", {"sessions": [record | {"lines": lines}]}))
            tablet.session = tablet.company = None

    def lines(self, company):
        lines = []
        for item in self.random.sample(sorted(self.prices), self.random.randint(1, 2)):
            note, portions = next(self.ids), self.random.randint(1, 3)
            self.ordered[note] = company, portions, company.prices.get(item)
            lines.append(line(item, portions, price=1) | {"note": note})
        return lines

    # The network, the power and the owner

    def lose_or_find_wifi(self, tablet):
        tablet.is_online = not tablet.is_online

    def resend(self, tablet):
        if tablet.sent:
            tablet.outbox.append(self.random.choice(tablet.sent))

    def restart(self, _):
        self.floor.use(self._start())

    def reprice(self, _):
        item = self.random.choice(sorted(self.prices))
        self.prices[item] += 10
        self.floor.edit(item, price=self.prices[item])

    def catch_up(self, tablet):
        """As the tablet's page does: it sends what waits, and then follows its bill."""
        client = self.floor.tablet(tablet.table)
        while tablet.outbox:
            kind, body = entry = tablet.outbox.pop(0)
            answer = client.call("POST", f"/v1/{kind}", body)
            assert answer.get("results", [answer])[0]["status"] in ("stored", "duplicate")
            self.acknowledged.update(one["note"] for one in body.get("lines", ()))
            self.happened["late"] += kind == "tickets" and "reason" in answer
            tablet.sent.append(entry)
        table = client.get(f"/v1/table?session={tablet.session or ''}")
        if table["bill"]:
            assert self.payers_of(table["bill"]) <= {tablet.company.payer}
        if table["state"] in ("closed", "moved"):
            self.finish(tablet)
            self.catch_up(tablet)
        elif table["other"] and not tablet.session:
            session = table["other"]["session"]
            bill = client.get(f"/v1/table?session={session}")["bill"]
            tablet.session, tablet.company = session, self.ordered[bill["lines"][0]["note"]][0]
            tablet.company = Company({}, tablet.company)
            self.happened["carried on"] += 1

    # Staff

    def add_spoken(self, tablet):
        if self.random.random() < 0.5 and (bill := self.any_bill()):
            where, company = {"bill": bill["id"]}, Company({}, *self.payers_of(bill))
        elif tablet.is_online and tablet.session:
            self.catch_up(tablet)
            where, company = {"table": tablet.table}, tablet.company
            if company and company.payer is not company:  # on a merged bill, it is the host's
                company = Company({}, company.payer)
        else:
            where, company = {"table": f"Stool {next(self.ids)}"}, Company(dict(self.prices))
        if company:
            body = {"id": next(self.ids), "lines": self.lines(company)} | where
            self.twice("POST", "", body)
            self.acknowledged.update(one["note"] for one in body["lines"])

    def waive(self, _):
        bill = self.any_bill()
        if charged := [one for one in bill["lines"] if one["amount"]] if bill else []:
            one, how = self.random.choice(charged), self.random.choice(["void", "comp"])
            keep = self.random.randrange(one["quantity"])
            self.twice(
                "POST", f"/{bill['id']}/lines/{one['id']}/{how}", {"reason": "x", "keep": keep}
            )
            self.waived[one["note"]] += one["quantity"] - keep

    def serve(self, _):
        if waiting := [t for t in self.floor.waiting() if t["origin"] != "closed"]:
            self.floor.staff.put(f"/v1/tickets/{self.random.choice(waiting)['serial']}", done=True)

    def accept_late(self, _):
        for ticket in [t for t in self.floor.waiting() if t["origin"] == "closed"][:1]:
            for _ in range(2):
                self.floor.staff.call("POST", f"/v1/tickets/{ticket['serial']}/accept", None)

    def move(self, tablet):
        if bill := self.any_bill():
            answer = self.floor.staff.http.patch(
                f"/v1/bills/{bill['id']}", json={"table": tablet.table}
            )
            assert answer.status_code == 200 or "has an open bill" in answer.text

    def merge(self, _):
        if len(bills := self.floor.bills()) > 1:
            source, target = self.random.sample(bills, 2)
            body = {"into": target["id"], "keeps_tablet": self.random.random() < 0.5}
            self.twice("POST", f"/{source['id']}/merge", body)
            (ours,), (theirs,) = self.payers_of(source), self.payers_of(target)
            ours.pays_with = None if ours is theirs else theirs
            del self.bills[source["id"]]
            self.merges[source["id"]] = None if ours is theirs else ours
            self.happened["merged"] += 1

    def unmerge(self, _):
        merged = [part["id"] for bill in self.floor.bills() for part in bill["merged"]]
        if merged and (payer := self.merges[id := self.random.choice(merged)]):
            parted = self.twice("POST", f"/{id}/unmerge", None)
            payer.pays_with = None
            assert self.payers_of(parted) == {payer}
            self.happened["unmerged"] += 1

    def close(self, _):
        if bill := self.any_bill():
            self.bills[bill["id"]] = self.twice(
                "POST", f"/{bill['id']}/close", {"total": bill["total"]}
            )

    def reopen(self, _):
        if closed := [id for id, bill in self.bills.items() if bill["closed_at"]]:
            self.twice("POST", f"/{self.random.choice(closed)}/reopen", None)

    def any_bill(self):
        return self.random.choice(self.floor.bills() or [None])

    def twice(self, method, path, body):
        first, second = (self.floor.staff.call(method, f"/v1/bills{path}", body) for _ in range(2))
        assert first == second
        return first

    # What must always hold

    def payers_of(self, bill):
        return {self.ordered[one["note"]][0].payer for one in bill["lines"]}

    def check(self):
        self.bills |= {bill["id"]: bill for bill in self.floor.bills()}
        billed = [one for bill in self.bills.values() for one in bill["lines"]]
        late = [one for t in self.floor.waiting() if t["origin"] == "closed" for one in t["lines"]]
        found, free = Counter(), Counter()
        for one in billed + late:
            found[one["note"]] += one["quantity"]
            free[one["note"]] += 0 if one["amount"] else one["quantity"]
        assert found == {note: self.ordered[note][1] for note in self.acknowledged}
        assert +free == self.waived
        assert all(self.ordered[one["note"]][2] in (None, one["price"]) for one in billed)
        assert all(len(self.payers_of(bill)) == 1 for bill in self.bills.values())
        assert self.takings() == sum(b["subtotal"] for b in self.bills.values() if b["closed_at"])

    def takings(self):
        """What Today shows, with the day before in case the test runs across its end."""
        appliance = self.floor.appliance
        today = appliance.settings.business_day(appliance.clock.now())
        days = today, today - today.resolution
        return sum(
            appliance.read(daily_sales.of_day, d, appliance.settings).sessions.revenue for d in days
        )


WEIGHTS = {
    Service.order: 14,
    Service.sit_down: 3,
    Service.ask: 2,
    Service.finish: 3,
    Service.lose_or_find_wifi: 5,
    Service.resend: 4,
    Service.restart: 1,
    Service.reprice: 1,
    Service.add_spoken: 4,
    Service.waive: 4,
    Service.serve: 6,
    Service.accept_late: 1,
    Service.move: 4,
    Service.merge: 4,
    Service.unmerge: 5,
    Service.close: 10,
    Service.reopen: 1,
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 3])  # each has every event that the end counts
def test_no_line_is_lost_doubled_or_billed_to_another_party(floor, start, seed):
    service = Service(floor, start, seed)
    for step in service.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        step(service, service.random.choice(service.tablets))
        for tablet in service.tablets:
            if tablet.is_online:
                service.catch_up(tablet)
        service.check()
    for tablet in service.tablets:
        service.catch_up(tablet)
    service.check()
    assert service.acknowledged == service.ordered.keys()
    assert min(service.happened[what] for what in ("late", "merged", "unmerged")) > 0
    assert service.takings() > 0
