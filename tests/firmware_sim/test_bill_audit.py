"""One stress run with staff against the real server, and its evidence spoilt in each way."""

from copy import deepcopy
from dataclasses import replace

import pytest

from edge.cli.launch import scratch_restaurant
from firmware_sim.stress import audit
from firmware_sim.stress.run import Plan, stress
from firmware_sim.stress.wire import Target

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    faults = "drops", "duplicates", "reconnects", "printer"
    plan = Plan(10, 0, 5, poll_s=0.1, visit_s=1.5, faults=faults, has_staff=True, has_printer=True)
    with scratch_restaurant(tmp_path_factory.mktemp("stress")) as (server, link):
        return stress(Target(server.url, 60), link.token, plan)


def test_with_faults_each_round_is_billed_once_and_printed(outcome):
    assert (outcome.findings, dict(outcome.log.errors)) == ([], {})
    tickets = [sent.ticket for rounds in outcome.evidence.rounds.values() for sent in rounds]
    assert {"session" in ticket for ticket in tickets} == {True, False}
    assert any(line.get("options") for ticket in tickets for line in ticket["lines"])
    assert outcome.log.faults["printers cut off"]
    assert outcome.evidence.sales.revenue > 0


def bill_at(evidence, table):
    """With a first round from that table."""
    first = evidence.rounds[table][0].ticket["id"]
    bill = next(b for b in evidence.bills if any(n["ticket"] == first for n in b["lines"]))
    return bill, [line for line in bill["lines"] if line["ticket"] == first]


def lose(evidence, bill, lines):
    bill["lines"] = [line for line in bill["lines"] if line not in lines]


def bill_twice(evidence, bill, lines):
    evidence.bills.append(bill | {"id": 0})


def double(evidence, bill, lines):
    bill["lines"] += lines


def reprice(evidence, bill, lines):
    lines[0]["price"] += 1


def bill_to_a_stranger(evidence, bill, lines):
    evidence.notes.tables.clear()
    evidence.notes.tables[bill["id"]] = {"Another table"}


def inherit(evidence, bill, lines):
    evidence.notes.merges.clear()
    bill["lines"] = [line for other in evidence.bills for line in other["lines"]]
    evidence.bills[:] = [bill]


def leave_open(evidence, bill, lines):
    bill["closed_at"] = None


def overcharge(evidence, bill, lines):
    bill["subtotal"] += 1


def hide_from_staff(evidence, bill, lines):
    evidence.notes.rounds.clear()


def print_nothing(evidence, bill, lines):
    evidence.paper.clear()


def print_twice(evidence, bill, lines):
    evidence.paper.extend(evidence.paper)


@pytest.mark.parametrize(
    ("spoil", "finding"),
    [
        (lose, "1 rounds are on no bill"),
        (bill_twice, "rounds are on several bills"),
        (double, "1 rounds were billed with other lines or prices"),
        (reprice, "1 rounds were billed with other lines or prices"),
        (bill_to_a_stranger, "rounds are on another table's bill"),
        (inherit, "1 bills have another party's rounds"),
        (leave_open, "1 bills are still open"),
        (overcharge, "1 bills do not add up"),
        (hide_from_staff, "rounds never reached the staff"),
        (print_nothing, "never printed whole"),
        (print_twice, "printed again, but not as a copy"),
    ],
)
def test_the_audit_finds_what_is_wrong(outcome, spoil, finding):
    evidence = replace(deepcopy(outcome.evidence))  # without what it has worked out
    spoil(evidence, *bill_at(evidence, "Stress tablet 1"))
    assert finding in " ".join(evidence.findings())


def test_the_audit_finds_closed_bills_that_are_not_in_the_sales(outcome):
    sales, none = outcome.evidence.sales, {"count": 0, "revenue": 0}
    before = {"sessions": none, "orders": none}
    for short in (0, 1):
        after = before | {"sessions": {"count": sales.records, "revenue": sales.revenue - short}}
        assert len(list(audit.findings([], before, after, sales))) == short
