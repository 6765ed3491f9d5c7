"""The verdict of all stores together."""

import json

import msgspec
import pytest

from edge.fleet.office import collected
from edge.fleet.records import Batch, Record, StoreProfile
from edge.sales.sql.outbox import Kind
from tests.support import MENU, eventually, line, session

QUESTION = {"surface": "menu", "target": "tab_value", "goal": "maximise"}


def arms(mean, lift, spread):
    arm, control = (
        {"count": 300, "mean": mean * times, "variance": (mean * spread) ** 2}
        for times in (lift, 1)
    )
    return {"arm": arm, "control": control}


def collect(chain, stars, decimals=(2,)):
    """Invented summaries from thirty stores, in each of which the tab is 10% higher."""
    with chain.office.write() as tx:
        for number in range(30):
            digits = decimals[number % len(decimals)]
            stratum = arms(9000 * 10**digits, 1.1, 0.5) | {
                "question": QUESTION | {"arm": "choice", "control": "owner"},
                "guardrails": [arms(4.2, stars, 0.2) | {"measure": "feedback"}],
            }
            record = Record("period", "1", msgspec.Raw(msgspec.json.encode([stratum])))
            profile = StoreProfile("HUF", digits, "Europe/Budapest", 4, None, None)
            collected.take(tx, f"store-{number}", Batch("b", 1, profile, (record,)))
    (pooled,) = json.loads(chain.run("status", "--json"))["verdicts"]
    return pooled, chain.run("status")


@pytest.mark.parametrize(
    ("stars", "finding", "words"),
    [
        (1, "better", "better than the owner's order; tab value +10.0%"),
        (0.98, "better", "better than the owner's order, but worse on stars"),
        (0.96, "harmful", "does harm to stars"),
    ],
)
def test_stars_that_fall_in_every_store_are_not_left_out(chain, stars, finding, words):
    pooled, said = collect(chain, stars)
    assert (pooled["finding"], words in said) == (finding, True)


def test_stores_with_different_decimals_for_one_currency_are_pooled_alike(chain):
    assert collect(chain, 1, decimals=(0, 2))[0]["percent"]["estimate"] == pytest.approx(10)


def test_a_store_sends_its_guardrails(chain):
    shop = chain.shop("a", "--share", menu=MENU).start()
    shop.client.put("/v1/experiments/menu", arms={"owner": 0.5, "choice": 0.5})
    visits = [
        session(str(n), shop.client.poll(n)[0], [line("soup")], feedback={"food": 4})
        for n in range(40)
    ]
    shop.client.upload("sessions", *visits)
    with chain.collecting():
        eventually(lambda: shop.waiting == 0)
    with chain.office.read() as tx:
        (stratum,) = (s for b in collected.bodies(tx, "a", Kind.PERIOD) for s in json.loads(b))
    means = {one["measure"]: one["control"]["mean"] for one in stratum["guardrails"]}
    assert means == pytest.approx({"feedback": 4, "duration": 1800})
