"""Model folders that release 0.1.0 fitted to planted data, and what it answered from them."""

import json

import pytest
from click.testing import CliRunner

from edge.cli.main import maitre
from edge.reviews.model import decode
from tests.support import ROOT

MODELS = ROOT / "tests" / "fixtures" / "release-0.1.0" / "models"
ANSWERS = json.loads((MODELS / "answers.json").read_text())


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["command"])
def test_a_released_model_answers_as_it_did(answer):
    kind, *words = answer["command"].split()
    arguments = [kind, *words, "--model", str(MODELS / kind)]
    done = CliRunner().invoke(maitre, arguments, answer["input"], catch_exceptions=False)
    assert done.stdout == answer["output"]


@pytest.mark.parametrize(("kind", "restaurants"), [("diners", 15), ("reviews", 4)])
def test_a_released_models_file_for_the_appliance_is_read(kind, restaurants):
    assert len(decode((MODELS / kind / "insights.json").read_bytes()).neighbours) == restaurants
