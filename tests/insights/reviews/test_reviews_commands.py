import csv
import json
import shutil

import pytest
from click.testing import CliRunner

from edge.cli.reviews import reviews
from edge.core.errors import BadInput
from edge.reviews import model as reviews_model
from tests.insights.reviews import planted
from tests.support import maitre

pytestmark = pytest.mark.slow

ROWS = planted.reviews(each=12)


def run(*arguments, stdin=None):
    done = CliRunner().invoke(reviews, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviews")
    rows = [(*row, planted.PLACES[row[0]][0], "Ann Lee") for row in planted.reviews()]
    planted.write(folder / "in.csv", rows, ("Venue", "Text", "Stars", "City", "Reviewer"))
    planted.write(folder / "menu.csv", [("Dumplings", "D1")], ("Name", "SKU"))
    run("fit", folder / "in.csv", "--menu", folder / "menu.csv", "--out", folder / "model")
    return folder / "model"


@pytest.fixture
def fit(tmp_path):
    def fit(rows, *options, headings=("restaurant", "review", "rating")):
        path = planted.write(tmp_path / "in.csv", rows, headings)
        return run("fit", path, "--out", tmp_path / "out", *options)

    return fit


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_another_process_writes_the_same_bytes_and_names_no_reviewer(model, tmp_path):
    maitre(
        "reviews",
        "fit",
        model.parent / "in.csv",
        "--menu",
        model.parent / "menu.csv",
        "--out",
        tmp_path,
        fresh=True,
    )
    assert contents(tmp_path) == contents(model)
    assert not any(b"Ann Lee" in data for data in contents(model).values())


def test_score_answers_every_line_once(model, analysis):
    lines = [
        b"So crispy",
        b"",
        b"soggy\r",
        b"\xff\xfe\x00",
        b"a\rb\x0bc\xe2\x80\xa8d",
        b"x " * 10**5,
    ]
    printed = run("score", "--model", model, stdin=b"\n".join([*lines, b"not good"]))
    good, blank, bad, *odd, last = map(float, printed.splitlines())
    assert good == pytest.approx(analysis.model.sentiment.probability("So crispy"), abs=1e-6)
    assert (blank, len(odd)) == (0.5, 3)
    assert max(bad, last) < 0.2


def test_each_question_has_a_command(model):
    assert "mozzarella" in run("topics", "--model", model, "--restaurant", "forno")
    assert "to die for" in run("words", "--model", model).splitlines()[0]
    assert "  - The dumplings were" in run("dishes", "--model", model, "--dish", "dumplings")
    assert "Umi (York)" in run("similar", "koi", "--model", model, "--elsewhere", "--top", 1)
    plus = json.loads(run("similar", "koi", "--model", model, "--plus", "patio", "--json"))
    assert plus[0]["id"] == "Zen Court"
    assert [dish["item"] for dish in json.loads(run("dishes", "--model", model, "--json"))] == [
        "D1"
    ]


def test_a_restaurants_topic_weights_sum_to_one(model):
    rows = list(csv.DictReader((model / "restaurant-topics.csv").read_text().splitlines()))
    assert list(rows[0]) == ["restaurant", "topic", "weight"]
    for name in planted.PLACES:
        total = sum(float(row["weight"]) for row in rows if row["restaurant"] == name)
        assert total == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("stars", ["", "5"])
def test_without_both_kinds_of_rating_sentiment_can_be_borrowed(fit, model, tmp_path, stars):
    rows, out = [(place, text, stars) for place, text, _ in ROWS], tmp_path / "out"
    assert "No sentiment was learnt" in fit(rows)
    assert json.loads(run("dishes", "--model", out, "--json"))[0]["praise_share"] is None
    with pytest.raises(BadInput, match="5 good and 5 bad ratings"):
        run("score", "--model", out, stdin="Nice")
    fit(rows, "--sentiment-from", model)
    assert "  + The waffles were" in run("dishes", "--model", out, "--dish", "waffles")


def test_thirty_reviews_of_one_unnamed_restaurant_are_enough(fit, tmp_path):
    fit([row[1:] for row in ROWS[:30]], headings=("review", "rating"))
    found = reviews_model.decode((tmp_path / "out" / "insights.json").read_bytes())
    assert found.reviews.restaurants["restaurant"].topics
    assert found.neighbours is None
    with pytest.raises(BadInput, match="two restaurants"):
        run("similar", "restaurant", "--model", tmp_path / "out")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no usable rows"),
        (ROWS[:3] * 20, "10 different reviews, and there are 3"),
        ([(f"Place {n}", "Very good", 5) for n in range(30)], "too few words in common"),
    ],
)
def test_too_little_to_learn_from_is_said_and_writes_nothing(fit, tmp_path, rows, cause):
    with pytest.raises(BadInput, match=cause):
        fit(rows)
    assert not (tmp_path / "out").exists()


def test_another_script_is_learnt_with_a_warning(fit, tmp_path):
    things = ("суп", "хлеб", "чай", "рыба", "салат", "пирог", "блины", "каша")
    verdicts = (("вкусно", 5), ("ужасно", 1))
    rows = [
        ("Дом", f"{a} {b} {word}", n) for a in things for b in things[:3] for word, n in verdicts
    ]
    assert "do not look like English" in fit(rows)
    good, bad = run("score", "--model", tmp_path / "out", stdin="\n".join(dict(verdicts))).split()
    assert float(good) > 0.8 > 0.2 > float(bad)


def test_a_reviewers_text_stays_text(fit, tmp_path):
    name, attack = "=cmd|<b>$x^$", "<script>\x1b[2J\u202e the waffles were crispy, to die for"
    rows = [(name if place == "Koi" else place, text, stars) for place, text, stars in ROWS]
    fit([*rows, (name, attack, 5)])
    files = contents(tmp_path / "out")
    assert b"&lt;script&gt;" in files["report.html"]
    assert b"<script>" not in files["report.html"]
    assert b"\n'=cmd" in files["restaurant-topics.csv"]
    shown = run("dishes", "--model", tmp_path / "out", "--restaurant", name)
    assert "<script>" in shown
    assert shown.replace("\n", "").isprintable()


def test_a_damaged_model_is_one_line(model, tmp_path):
    shutil.copytree(model, copy := tmp_path / "copy")
    next(copy.glob("*.npz")).write_bytes(b"")
    error = maitre("reviews", "score", "--model", copy, input="", check=False).stderr
    assert error.count("\n") == 1
    assert "damaged" in error
