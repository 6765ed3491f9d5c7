import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from edge.cli.diners import diners
from edge.reviews import model as reviews_model
from tests.insights.diners.planted import cuisine_of, loyal_diners, written
from tests.insights.refusals import refused

DETAILS = "id,name,city\nsushi-0,<b>Nami</b>,Leeds\nnew,Newt,Leeds\n"


def run(*arguments, input=None):
    done = CliRunner().invoke(diners, list(map(str, arguments)), input, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def recommended(model, ids, *options):
    lines = run("recommend", "--model", model, *options, input=ids).split("\n")
    return [json.loads(line) for line in lines[:-1]]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("diners")
    log, details = written(scratch, loyal_diners()), written(scratch, DETAILS, "details.csv")
    run("fit", log, "--restaurants", details, "--out", scratch / "model")
    return scratch / "model"


@pytest.mark.slow
def test_each_line_in_gets_one_line_out(model):
    ids = b"taco-fan-1\r\n\nnobody\n\xff\x00\n" + b"x" * 300_000 + b"\n taco-fan-1 "
    fan, *strangers, fan_again = recommended(model, ids, "--top", 3)
    assert [cuisine_of(place) for place in fan] == ["taco"] * 3
    assert fan_again == fan
    assert len(strangers[0]) == 3
    assert strangers == strangers[:1] * 4
    assert recommended(model, "") == []


def test_a_program_can_ask_one_diner_at_a_time(model):
    command = [sys.executable, "-m", "edge", "diners", "recommend", "--model", model]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as child:
        for cuisine in ("taco", "curry"):
            child.stdin.write(f"{cuisine}-fan-0\n".encode())
            assert cuisine_of(json.loads(child.stdout.readline())[0]) == cuisine


@pytest.mark.slow
def test_a_reason_can_be_checked_against_the_log(model):
    ((first, *_),) = recommended(model, "taco-fan-0", "--reasons")
    count, _, _, _, own, *_ = first["reason"].split()
    rows = [row.split(",") for row in loyal_diners().splitlines()]
    here, there = ({diner for diner, place in rows if place == id} for id in (own, first["id"]))
    assert "taco-fan-0" in here
    assert len(here & there) == int(count)


def test_similar_tastes_are_claimed_only_where_diners_overlap(model):
    (found,) = recommended(model, "taco-fan-0", "--reasons", "--top", 10)
    unrelated = [r["reason"] for r in found if cuisine_of(r["id"]) == "curry"]
    assert {reason.split()[0] for reason in unrelated} == {"Popular:"}


@pytest.mark.slow
def test_five_restaurants_are_validated_on_lists_short_enough_to_miss(tmp_path):
    rows = (f"{n},{place}\n" for n in range(40) for place in ("ab", "bc", "ac", "de")[n % 4])
    log = written(tmp_path, "diner,restaurant\n" + "".join(rows))
    assert "Precision@1 " in run("fit", log, "--out", tmp_path / "model")
    assert recommended(tmp_path / "model", "0", "--top", 1) == [["c"]]


def test_the_appliances_file_has_neighbours_and_no_diner(model):
    data = (model / "insights.json").read_bytes()
    neighbours = reviews_model.decode(data).neighbours
    assert {cuisine_of(other.id) for other in neighbours["curry-3"].others[:6]} == {"curry"}
    assert all(id != other.id for id, found in neighbours.items() for other in found.others)
    first, second, *_ = neighbours["new"].others
    assert (first.name, first.city, first.reason) == ("<b>Nami</b>", "Leeds", "Like Newt: in Leeds")
    assert second.reason.startswith("Popular")
    assert b"fan" not in data


def test_no_other_account_can_read_the_diners_histories(model):
    files = model / "model.json", *model.glob("*.npz")
    assert [file.stat().st_mode & 0o077 for file in files] == [0, 0]


def test_the_report_has_plots_and_no_diner(model):
    page = (model / "report.html").read_text()
    assert page.count("<img") == 3
    assert "&lt;b&gt;Nami" in page
    assert "-fan-" not in page


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("u,007", [[], ["007"]]),
        ("u,a u,b u,c", [[], ["a", "b", "c"]]),
        ("u,a v,b w,b x,c", [["b", "c"], ["b", "a", "c"]]),
        ("u,a u,b v,a v,b v,c w,d", [["c", "d"], ["a", "b", "c", "d"]]),
    ],
)
@pytest.mark.parametrize("more", [{}, {"rating": "4"}, {"meal": "lunch"}])
@pytest.mark.slow
def test_a_tiny_log_gives_what_it_can(tmp_path, rows, expected, more):
    header, *cells = (",".join(["", *part]) for part in (more, more.values()))
    log = f"diner,restaurant{header}\n" + "".join(f"{row}{cells[0]}\n" for row in rows.split())
    run("fit", written(tmp_path, log), "--out", tmp_path / "model")
    assert recommended(tmp_path / "model", "u\nnobody\n") == expected


@pytest.mark.slow
def test_evaluate_prints_a_row_for_each_method(tmp_path):
    log = written(tmp_path, loyal_diners(10).replace("diner,restaurant", "who,where"))
    columns = "--column", "diner=who", "--column", "restaurant=2"
    table = run("evaluate", log, *columns, "--splits", 1, "--top", 3)
    names = [line.split("|")[1].split()[0] for line in table.splitlines() if "%" in line[-9:]]
    assert (
        " ".join(names) == "Popularity Item-item Implicit Ensemble Mixture Factorization Default,"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate {log}", "too little to evaluate"),
        ("fit {log} --out {model} --method ratings", "the log has no ratings"),
        ("fit {log} --out {model} --set alpha=1", "'alpha' is none of .* als-alpha"),
        ("fit {log} --out {model} --set als-alpha=-1", "als_alpha: Expected `float` >= 0"),
        ("fit {log} --out {model} --context mood", "'mood', but the headings are"),
        ("recommend --model {model} --method ratings", "this model has only popularity"),
        ("recommend --model {model} --context meal=lunch", "not among the model's context"),
        ("recommend --model {log}.d", "holds no model"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_old_model(model, tmp_path, arguments, message):
    copy = shutil.copytree(model, tmp_path / "model")
    log = written(tmp_path, "diner,restaurant\nu,a\n")
    with refused(message):
        run(*arguments.format(log=log, model=copy).split())
    assert recommended(copy, "taco-fan-0") == recommended(model, "taco-fan-0")
