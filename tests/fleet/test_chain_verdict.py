"""The verdict of many stores, in money, and each store's own as head office tells it."""

import msgspec
import numpy as np
import pytest
from msgspec import structs

from benchmarks.early_evidence import PERIOD
from benchmarks.verdicts import Trade
from edge.core.money import Currency
from edge.experiments.model import chain
from edge.experiments.model.chain import Sent
from edge.experiments.model.moments import Moments
from edge.experiments.model.pooling import strata
from edge.experiments.model.targets import Target
from edge.experiments.model.verdict import DAYS_A_MONTH, Trial
from edge.fleet.office import collected
from edge.fleet.records import Batch, Record, StoreProfile, SummaryRecord
from tests.fleet.chain import run
from tests.fleet.direct import answer, hear
from tests.support import line, session

GBP = Currency("GBP", 2)
QUESTION = {"surface": "menu", "target": "tab_value", "goal": "maximise", "control": "owner"}
PACE = {"a_day": 100, "days": 14, "shares": [0.5, 0.5], "is_over": False}


def arms(mean, lift, spread=0.5):
    moments = (Moments(700, mean * times, (mean * spread) ** 2) for times in (1 + lift, 1))
    return dict(zip(("arm", "control"), moments, strict=True))


def send(head, store, mean=5000, lift=0.1, money=("GBP", 2), name="choice", **more):
    """An invented summary of two weeks."""
    stratum = arms(mean, lift) | {"question": QUESTION | {"arm": name}, "pace": PACE} | more
    bodies = {
        ("period", f"origin/1/{name}"): [stratum],
        ("summary", ""): SummaryRecord((0, 0), 0, {"menu": 1}),
    }
    records = [Record(*key, msgspec.Raw(msgspec.json.encode(b))) for key, b in bodies.items()]
    with head.write() as tx:
        profile = StoreProfile(*money, "Europe/London", 4, None, None)
        collected.take(tx, store, Batch("b", 1, profile, tuple(records)))
    hear(head, store)


def test_a_chain_of_one_store_has_about_that_stores_verdict():
    trial = Trial(PERIOD, Trade(0.02, guardrails=True).outcomes(1, days=30))
    (together,) = chain.trials(Sent("a", GBP, stratum) for stratum in strata(trial))
    own, pooled = ({j.arm: j for j in t.judgements}["choice"] for t in (trial, together))
    assert (pooled.finding, pooled.count, together.count) == (
        own.finding,
        own.count,
        pytest.approx(trial.count, abs=5),
    )
    assert structs.astuple(pooled.money_a_month) == pytest.approx(
        structs.astuple(own.money_a_month), rel=0.03
    )
    assert pooled.forecast.days == pytest.approx(own.forecast.days, rel=0.15)
    assert [g.measure for g in pooled.guardrails] == [Target.FEEDBACK, Target.DURATION]


def test_money_a_month_is_the_sum_of_what_each_store_gains(head):
    send(head, "dear", 10_000, 0.2)
    send(head, "cafe", 5, 0, money=("GBP", 0))
    verdict = answer("report", head.folder)["menu"]
    (choice,) = (arm for arm in verdict["arms"] if arm["arm"] == "choice")
    assert choice["money_a_month"]["estimate"] == pytest.approx(2000 * 100 * DAYS_A_MONTH)
    assert (verdict["headline"]["answer"], choice["lift"]["control"]) == ("Yes", 5250)


def test_each_currency_has_its_own_money_and_all_have_one_percentage(head):
    send(head, "a")
    send(head, "b")
    send(head, "c", 900, money=("JPY", 0))
    found = answer("report", head.folder)
    assert [(v["currency"]["code"], v["stores"]) for v in (found["menu"], *found["others"])] == [
        ("GBP", ["a", "b"]),
        ("JPY", ["c"]),
    ]
    assert [pooled["stores"] for pooled in found["in_percent"]] == [3]


MIX = {"mix": list(arms(5000, 0.03, 0.1).values()), "volume": list(arms(5000, -0.01).values())}
STARS = {"guardrails": [arms(4.2, -0.1, 0.2) | {"measure": "feedback"}]}


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (
            {"lift": 0.02} | MIX,
            {"lift": 0.02} | MIX,
            "Too early to tell, but guests choose dearer dishes.",
        ),
        ({"lift": 0.02}, {"lift": 0.02}, "An answer should take about "),
        (STARS, STARS, "More money, but fewer stars: `choice` did harm."),
        ({}, {"was_stopped": True}, "`choice` was stopped for doing harm in 1 store."),
        ({}, {"split_is_off": True}, "mismatch are left out, in 1 store."),
        ({}, {"pace": None}, "money a month leaves out 1 store, which the lift includes."),
        ({}, {"name": "correlation"}, "`choice` was tried in 1 of 2 stores"),
        ({}, {"name": "from_the_future"}, "Tablets: 1 store together"),
        ({"pace": None}, {"pace": None}, "better than the owner's order; tab value +10.0%"),
        ({"split_is_off": True}, {"split_is_off": True}, "mismatch are left out, in 2 stores."),
        ({"mean": 0}, {"mean": 0}, "Does it earn money?"),
    ],
)
def test_what_the_report_says(head, first, second, words):
    send(head, "a", **first)
    send(head, "b", **second)
    said = " ".join(run("report", "--data", head.folder).split())
    assert words in said
    assert "about to" not in said  # head office stops no arm


@pytest.mark.slow
def test_a_stores_report_at_head_office_is_its_own(head, outlet):
    shop = outlet("a")
    for arms in ({"owner": 1, "choice": 1}, {"owner": 1, "choice": 2}):
        shop.client.put("/v1/experiments/menu", arms=arms)
        ids = [f"{arms['choice']}-{n}" for n in range(110)]
        dishes = np.random.default_rng(1).choice(["soup", "steak"], len(ids)).tolist()
        visits = [
            session(id, shop.client.poll(id)[0], [line(dish)])
            for id, dish in zip(ids, dishes, strict=True)
        ]
        shop.client.upload("sessions", *visits[:100])
        shop.send_all()
    own = answer("report", shop.folder)
    assert answer("report", head.folder, "--store", "a") == own
    before = "--period", own["menu"]["previous_period"]
    assert answer("report", head.folder, "--store", "a", *before) == answer(
        "report", shop.folder, *before
    )
    here = run("report", "--store", "a", "--data", head.folder).replace(" --store a", "")
    assert here.endswith(run("report", "--data", shop.folder))
    together = answer("report", head.folder)["menu"]
    (choice,) = (arm for arm in together["arms"] if arm["arm"] == "choice")
    parts = sum(choice[part]["difference"]["estimate"] for part in ("mix", "volume"))
    assert parts == pytest.approx(choice["lift"]["difference"]["estimate"])
    assert (together["count"], together["running_in"]) == (200, 1)
