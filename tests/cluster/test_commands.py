"""The commands as people run them: on this machine."""

import os
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from benchmarks import one_node
from edge.cli.launch import serving
from edge.cli.messages import PHRASEBOOK
from edge.cluster import network
from edge.core.errors import BadRow, MaitreError
from edge.core.names import slug
from edge.core.settings import zone_named
from edge.insights.diners.visit_file import read_visits
from edge.suggesting.model.bundle import Bundle
from edge.suggesting.model.context import Context
from edge.suggesting.model.inference import Model
from edge.suggesting.model.ranker import network_chances
from firmware_sim.link import Link
from tests.support import eventually, maitre


def test_a_local_run_survives_a_killed_worker_and_its_bundle_serves(office, chain, files, tmp_path):
    out, work = tmp_path / "chain.bundle", tmp_path / "work"
    (theirs := work / "checkpoints/another-projects").mkdir(parents=True)
    options = [f"--orders={files}", f"--work={work}", f"--out={out}", f"--data={office.folder}"]
    command = [sys.executable, "-m", "edge", "train", "--engine=ray", "--passes=6", *options]
    with subprocess.Popen(
        command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as run:
        worker_network = one_node.kill_a_worker(run, work / "checkpoints")
        output = run.stdout.read()
    assert run.returncode == 0, output
    assert worker_network != Path("/proc/self/ns/net").stat().st_ino
    assert "Training was interrupted, and went on from step " in output
    assert "Trained on 4,800 orders and 24 items." in output
    assert "Against counts" in output
    assert list(theirs.parent.iterdir()) == [theirs]

    model = Model(Bundle.read(out))
    items = tuple(map(slug, chain.names))
    chances = {r: network_chances(model, (), Context(region=r)).of(items) for r in chain.favourites}
    for region, favourites in chain.favourites.items():
        assert chances[region][favourites].sum() > 1.3 * np.mean(
            [c[favourites].sum() for c in chances.values()]
        )

    office.import_menu("Category,Name,Price\n" + "".join(f"All,{name},1\n" for name in chain.names))
    maitre("model", "install", out, "--data", office.folder)
    token = office.pair("lane", "board")
    with serving(office.folder) as server, closing(Link(server.url, token)) as link:
        ask = partial(link.send, "POST", "/v1/suggestions", {"order": "1", "basket": items[:1]})
        eventually(lambda: ask()["source"] == "model")


def test_diners_fit_on_spark_writes_a_model_that_recommends(tmp_path):
    visits = [(diner, diner % 2 * 5 + place) for diner in range(40) for place in range(5)]
    rows = "".join(f"d{diner},r{place}\n" for diner, place in visits if place % 5 != diner % 5)
    (log := tmp_path / "log.csv").write_text("diner,restaurant\n" + rows)
    maitre(
        "diners",
        "fit",
        log,
        "--engine",
        "spark",
        "--out",
        model := tmp_path / "model",
        "--set",
        "als-factors=2",
    )
    asking = "diners", "recommend", "--model", model, "--top", 1, "--method", "als"
    assert maitre(*asking, input="d0\nd1\n").stdout.split() == ['["r0"]', '["r6"]']
    assert {"report.html", "insights.json"} < {path.name for path in model.iterdir()}


def test_a_local_run_can_reach_nothing_not_even_this_machines_ports():
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(ConnectionRefusedError):
        network.call_sealed(partial(socket.create_connection, server.getsockname()))
    assert network.call_sealed(socket.gethostname) == "localhost"
    with pytest.raises(MaitreError, match="'Mars' is not a zone"):
        network.call_sealed(partial(zone_named, "Mars"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--workers", 3], "--workers needs --engine ray"),
        (["--engine=ray", "--ray=127.0.0.1:1"], "a cluster needs --work"),
        (["--engine=ray", "--ray=127.0.0.1:1", "--work=w"], "nothing answers at 127.0.0.1:1"),
        (["--engine=ray", "--spark=spark://127.0.0.1:1", "--work=w"], "--spark: nothing answers"),
        (["--engine=ray", "--baskets=none"], "run `maitre baskets` again"),
        (["--engine=ray", "--baskets=b", "--orders=."], "--orders does not go with --baskets"),
    ],
)
def test_a_mistake_is_named_before_any_work(office, tmp_path, options, cause):
    command = "train", "--out", "model.bundle", "--data", office.folder, *options
    assert cause in maitre(*command, check=False, cwd=tmp_path).stderr


def test_training_on_ray_to_install_runs_at_low_priority(office, tmp_path):
    options = "--engine=ray", "--install", f"--baskets={tmp_path}", f"--data={office.folder}"
    with subprocess.Popen([sys.executable, "-m", "edge", "train", *options]) as run:
        os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)
        assert os.getpriority(os.PRIO_PROCESS, run.pid) == min(os.nice(0) + 10, 19)


def test_an_error_in_a_local_run_keeps_its_class_and_its_code(tmp_path):
    (log := tmp_path / "log.csv").write_text("diner,restaurant,event\nu,a,poke\nu,b,prod\n")
    with pytest.raises(BadRow) as raised:
        network.call_sealed(partial(read_visits, log))
    assert raised.value.worded(PHRASEBOOK).endswith("or pass --column event=")


def test_a_folder_with_other_files_is_never_replaced(office, files):
    output = maitre("baskets", "--out", files, "--data", office.folder, check=False).stderr
    assert "holds other files" in output
