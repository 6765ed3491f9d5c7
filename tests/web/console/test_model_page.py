"""Training a model, and going back, with no shell."""

import pytest

from edge.runtime import job_log
from edge.suggesting import sql as suggesting_sql
from edge.suggesting import trainable
from tests.support import eventually, words_in
from tests.web.console.forms import Form

PAGE = "/console/model"


@pytest.fixture(autouse=True)
def _enough_memory(monkeypatch):
    monkeypatch.setattr(trainable, "memory_bytes", lambda: 4 * 2**30)


def installed(office):
    with office.db.read() as tx:
        return list(suggesting_sql.installed(tx).values())


@pytest.mark.slow
def test_two_taps_train_one_model_and_two_more_go_back_once(heron, start, sample_bundle):
    pairs = (f"{n},{item}\n" for n in range(60) for item in ("Fries", "Cola"))
    heron.import_orders("Order,Item\n" + "".join(pairs))
    owner = start().person("manager")
    train = Form(owner, PAGE, f"{PAGE}/train")
    assert all("You can leave this page" in words_in(train.send()) for _ in range(2))
    eventually(lambda: "The last training" in owner.text(PAGE), 300)
    (job,) = job_log.newest(heron.folder)
    new, earlier = installed(heron)
    assert (job.state, earlier) == ("done", sample_bundle.id)
    assert f"Trained a model. Installed model {new}" in owner.text("/console/changes")

    eventually(lambda: f"Active model {new}" in owner.text(PAGE))
    back = Form(owner, PAGE, f"{PAGE}/back")
    assert f"Went back to model {earlier}" in words_in(back.send())
    assert "has changed since you opened" in words_in(back.send())
    assert installed(heron) == [earlier, new]


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("memory_bytes", lambda: 2 * 2**30, "it has 2.0 GB of memory, and training needs 4 GB"),
        ("find_spec", lambda name: None, "PyTorch, which training needs, is not installed"),
    ],
)
def test_a_box_that_cannot_train_says_why(owner, stocked, monkeypatch, name, value, why):
    monkeypatch.setattr(trainable, name, value)
    assert f"This box cannot train a model: {why}" in owner.text(PAGE)
    assert why in words_in(owner.post(f"{PAGE}/train"))
    assert job_log.newest(stocked.folder) == []


def test_with_no_orders_it_leads_to_the_import(owner):
    assert "Import your till's sales first" in owner.text(PAGE)


def test_a_release_from_head_office_is_not_trained_over(stocked, start, sample_bundle):
    origin = suggesting_sql.Origin.RELEASE
    suggesting_sql.install(stocked.db, sample_bundle.id, sample_bundle.data, origin)
    said = start().person("manager").text(PAGE)
    assert "came from head office" in said
    assert "Train a model" not in said
