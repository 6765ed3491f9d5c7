"""`maitre train`, `maitre evaluate` and the gate, on invented orders."""

import json
import random
import re
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner
from msgspec import structs

from edge import sample
from edge.cli.evaluate import evaluate
from edge.core.errors import BadInput
from edge.core.settings import Settings
from edge.db import Db
from edge.fleet.office import baskets
from edge.importing.tabular.options import RowOrder
from edge.suggesting import installing
from edge.suggesting.model import gate
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.inference import Model
from edge.suggesting.sql import past_orders
from edge.system import first_run
from edge.training import pipeline, recipe
from edge.training.baselines import BASELINES
from tests.forking import BRIEF_RECIPE
from tests.support import SAMPLE_DISHES, BackOffice, maitre

pytestmark = pytest.mark.slow


def sales(office, count, shift=7, start="2026-06-01"):
    """Each item goes with the one `shift` places further down the sample menu."""
    names = [row.split(",")[1] for row in SAMPLE_DISHES[1:]]
    dice, rows = random.Random(start), ["Order,Date,Item"]
    for number in range(count):
        at, first = (
            datetime.fromisoformat(start) + timedelta(hours=number),
            dice.randrange(len(names)),
        )
        rows += [f"{number},{at},{names[(first + step) % len(names)]}" for step in (0, shift)]
    office.import_orders("\n".join(rows), row_order=RowOrder.ADDED)


def active(office):
    return office.rows("SELECT id FROM models ORDER BY serial DESC")[0][0]


@pytest.fixture
def shop(office):
    office.import_menu(sample.MENU.read_bytes())
    sales(office, 400)
    return office


def test_retraining_replaces_a_model_but_never_a_release_and_a_worse_one_needs_the_flag(
    shop, sample_bundle, tmp_path
):
    foreign = Bundle.pack(
        structs.replace(sample_bundle.manifest, memory_weight=0, trained_until=None),
        sample_bundle.graph,
    )
    (file := tmp_path / "foreign.bundle").write_bytes(foreign.data)
    data = "--data", shop.folder
    install = "model", "install", file, *data
    refused = maitre(*install, check=False).stderr
    assert ("Against counts" in refused, "--even-if-worse" in refused) == (True, True)
    assert shop.rows("SELECT * FROM models") == []

    maitre(*install, "--even-if-worse", "--release")
    release = active(shop)
    assert "release from head office" in maitre("train", "--install", *data).stdout
    assert active(shop) == release

    maitre("model", "install", sample.BUNDLE, "--even-if-worse", *data)
    by_hand = active(shop)
    said = maitre("train", "--install", *data).stdout
    assert f"Against model {by_hand}, on 40 questions" in said
    assert f"Installed model {active(shop)}" in said
    assert active(shop) not in (release, by_hand)


def test_a_candidate_is_compared_only_on_orders_that_neither_has_seen(shop, sample_bundle):
    past, model = past_orders(shop.db), Model(sample_bundle)

    def asked(cut_off):
        rival = Model(sample_bundle)
        rival.manifest = structs.replace(model.manifest, trained_until=past.first(cut_off).until)
        return [found.ours.questions for found in gate.compare(model, 0, rival, past)]

    counts_and_memory = [40, 40]
    for cut_off, of_the_rival in ((100, [40]), (370, [30]), (390, [])):
        assert asked(cut_off) == counts_and_memory + of_the_rival


def test_a_defeat_recorded_in_training_holds_at_install(shop):
    past = past_orders(shop.db)
    network = (
        pipeline.Trainer(recipe.Recipe(**BRIEF_RECIPE, learning_rate=0, short_run=0))
        .draft(past)
        .network
    )
    forgetful = replace(network, memory_weight=0)
    bundle = pipeline.pack(forgetful, past, None, gate.compare(forgetful, 360, None, past))
    with pytest.raises(BadInput, match="Against counts, on 40 questions"):
        installing.install(shop.db, bundle)


def test_one_model_learns_from_several_stores(shop, tmp_path):
    first_run.create(tmp_path / "other", Settings.new("GBP", "Europe/London"))
    with Db(tmp_path / "other") as db:
        (other := BackOffice(db, tmp_path)).import_menu(sample.MENU.read_bytes())
        sales(other, 400, shift=11)
    with pytest.raises(BadInput, match="the store has no name"):
        baskets.in_folders(shop.folder, [other.folder])
    for office, name in ((shop, "High Street"), (other, "Station")):
        maitre("settings", "--store", name, "--region", "North", "--data", office.folder)
    with pytest.raises(BadInput, match="'high-street' is given twice"):
        baskets.in_folders(shop.folder, [shop.folder])

    out = tmp_path / "chain.bundle"
    maitre("train", "--out", out, "--with", other.folder, "--data", shop.folder)
    manifest = Bundle.read(out).manifest
    assert (manifest.orders, manifest.baskets) == (800, ())
    assert manifest.encoder.context["store"] == ("high-street", "station")
    assert manifest.evaluation.model.top1 > 0.9


def test_evaluate_compares_every_model_on_the_newest_tenth(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(recipe.Recipe, "lengths", lambda self, baskets: [1])
    for name, value in BRIEF_RECIPE.items():
        monkeypatch.setitem(vars(pipeline.RECIPE), name, value)
    sales(shop, 45, shift=3, start="2026-09-01")
    plot = tmp_path / "plot.png"
    options = ["--ablate", "--plot", str(plot), "--data", str(shop.folder)]
    said = CliRunner().invoke(evaluate, options, catch_exceptions=False).stdout
    assert "first 400 orders, and asked 45 questions" in said
    rows = [line.split("|")[1:3] for line in said.splitlines() if re.search(r"\| \d", line)]
    names = [name.strip() for name, _ in rows]
    assert names[:9] == [*BASELINES, "Our TxT alone", "Ours, as served"]
    assert names[9:] == ["Without hour", "Without weekday", "Without the bag of items"]
    # Tastes changed at the split, so a high score could only come from a leak.
    assert max(float(figure.split()[0]) for _, figure in rows) < 25
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_bundle_is_scored_only_on_orders_after_its_training(shop, sample_bundle, tmp_path):
    def scored(trained_on, *options):
        until = past_orders(shop.db).first(trained_on).until
        manifest = structs.replace(sample_bundle.manifest, trained_until=until)
        (file := tmp_path / "a.bundle").write_bytes(Bundle.pack(manifest, sample_bundle.graph).data)
        arguments = ["--bundle", str(file), "--data", str(shop.folder), *options]
        return CliRunner().invoke(evaluate, arguments, catch_exceptions=False).stdout

    found = json.loads(scored(370, "--json"))
    assert (found["earlier_orders"], found["questions"]) == (370, 30)
    top3 = {row["name"].split()[0]: row["top3"]["estimate"] for row in found["models"]}
    assert top3["Memory"] == top3["Counts"] == 100 > top3["Best"]
    assert "Model" in top3
    with pytest.raises(BadInput, match="trained on orders up to 2026-06-17; that leaves none"):
        scored(400)
